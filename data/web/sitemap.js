// Draws what geocore/sites/maps.py has counted. Reports' words only ever become text nodes.

const WORDS = {
  en: {
    country: "China",
    unknown: "Unknown",
    total: "Total",
    cases: "Cases",
    sites: "Sites",
    area: "Area",
    layer: "Layer",
    measure: "Shade by",
    allDates: "All dates",
    none: "None",
    unknownCount: "unknown",
    residence: "Residences",
    visit: "Places visited",
    transit: "Passed through",
    care: "Hospitals and isolation",
    casesOf: {
      residence: "Cases who live here",
      visit: "Cases who visited",
      transit: "Cases who passed through",
      care: "Cases treated or isolated here",
      several: "Cases with any chosen site here",
    },
    sitesOf: {
      residence: "Residential sites",
      visit: "Sites visited",
      transit: "Sites passed through",
      care: "Hospitals and isolation sites",
      several: "Sites of the chosen roles",
    },
    upTo: (day) => `Up to ${day}; what has no date is left out`,
    caseCount: (count) => `cases: ${count}`,
    unplaced: (count) => `Not placed in any part: ${count}`,
    noOutline: (names) => `No boundary, so within the dashed outline: ${names}`,
    more: (count) => `and ${count} more`,
    bare: (name) => `${name}: no place named`,
    unlisted: (count) => `${count} sites with the fewest cases are counted but not shown. The tables have them all.`,
    pins: "Site at a known point",
    unknownCases: "Sites, but cases unknown",
    drill: "Click an area to open it.",
    overlap: "A case with sites in two areas is in both rows, and once in the total.",
    route: "A dashed ring stands for a whole division, not a point.",
  },
  zh: {
    country: "全国",
    unknown: "不详",
    total: "合计",
    cases: "病例",
    sites: "场所",
    area: "地区",
    layer: "图层",
    measure: "着色依据",
    allDates: "全部日期",
    none: "无",
    unknownCount: "不详",
    residence: "居住地",
    visit: "到访地",
    transit: "途经地",
    care: "就诊与隔离地",
    casesOf: {
      residence: "居住于此的病例数",
      visit: "到访过的病例数",
      transit: "途经的病例数",
      care: "在此就诊或隔离的病例数",
      several: "涉及所选场所的病例数",
    },
    sitesOf: {
      residence: "居住场所数",
      visit: "到访场所数",
      transit: "途经场所数",
      care: "就诊与隔离场所数",
      several: "所选类型的场所数",
    },
    upTo: (day) => `截至 ${day}，不含无日期的记录`,
    caseCount: (count) => `病例：${count}`,
    unplaced: (count) => `未能定位到下级区划：${count}`,
    noOutline: (names) => `无边界数据，位于虚线范围内：${names}`,
    more: (count) => `另有 ${count} 条`,
    bare: (name) => `${name}：未写明具体地点`,
    unlisted: (count) => `病例最少的 ${count} 个场所已计入，但未列出；完整名单见表格。`,
    pins: "坐标已知的场所",
    unknownCases: "有场所，病例数不详",
    drill: "点击地区查看下一级。",
    overlap: "涉及两个地区的病例在两行中都计入，合计只计一次。",
    route: "虚线圆圈代表整个区划，并非具体位置。",
  },
};
const SHADES = ["#ffeda0", "#fec965", "#fd8d3c", "#e8452a", "#a50f26"];
const EMPTY = "#fbfcfd",
  CASES_UNKNOWN = "#b9c2cc",
  PIN = "#123f73",
  LISTED_SITES = 200;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

/** The upper ends of up to five classes, even steps for small counts, even ratios for large ones. */
function classEnds(most) {
  const round = (value) => Number(value.toPrecision(value < 20 ? 2 : 1));
  const ends = SHADES.map((_, i) => {
    const share = (i + 1) / SHADES.length;
    return most <= 5 ? i + 1 : round(Math.round(most <= 25 ? most * share : most ** share));
  });
  return most ? [...new Set(ends.slice(0, -1).filter((end) => end < most)), most] : [];
}

function showSites(map) {
  const data = JSON.parse(document.getElementById("data").textContent);
  const words = WORDS[data.language],
    areas = data.areas,
    drawing = L.layerGroup().addTo(map);
  const state = { area: data.start, layer: data.layers[0], day: null, measure: null };
  const nameOf = (code) => areas[code].name ?? words.country;
  const trailOf = (code) => (code === null ? [] : [...trailOf(areas[code].parent), code]);
  const note = element("span", { className: "note" }),
    trail = element("span"),
    legend = element("footer");
  const controls = element("div"),
    listing = element("div");
  note.append(data.note);
  document.documentElement.lang = data.language;
  document.body.classList.toggle("embedded", !!data.embedded);
  document.body.classList.toggle("placing", !!data.placing);
  document.body.append(element("main", {}, element("header", {}, trail, note), map.getContainer(), legend));
  if (!data.embedded) document.body.append(element("aside", {}, controls, listing));
  map.attributionControl.setPrefix("Leaflet");
  L.control.scale({ imperial: false }).addTo(map);
  let frame = () => {};
  new ResizeObserver(() => frame()).observe(document.body);

  function points(steps) {
    const line = [];
    for (let i = 0, lon = 0, lat = 0; i < steps.length; i += 2) {
      lon += steps[i];
      lat += steps[i + 1];
      line.push([lat / data.grid, lon / data.grid]);
    }
    return line;
  }
  const polygon = (code, style) =>
    L.polygon(
      areas[code].outline.map((rings) => rings.map(points)),
      style,
    );

  function countOf(key) {
    const [sites, cases, untied, ...arrivals] = state.layer.counts[key] ?? [0, 0, false];
    if (state.day === null) return { sites, cases, untied };
    const soFar = (pairs = []) => pairs.reduce((sum, n, i) => sum + (i % 2 && pairs[i - 1] <= state.day ? n : 0), 0);
    return { sites: soFar(arrivals[0]), cases: soFar(arrivals[1]), untied: untied && soFar(arrivals[0]) > 0 };
  }
  const isEmpty = (count) => !count.sites && !count.cases && !count.untied;
  const casesOf = (count) => (count.untied ? (count.cases ? `${count.cases}+` : words.unknownCount) : count.cases);
  const summary = (count) => `${words.cases} ${casesOf(count)} · ${words.sites} ${count.sites}`;
  const measure = () => state.measure ?? data.measure ?? state.layer.measure;

  function open(code) {
    if (data.embedded) return parent.postMessage({ area: code }, "*");
    state.area = code;
    draw(true);
  }
  const link = (code) => element("button", { onclick: () => open(code) }, nameOf(code));

  function visibleSites() {
    return state.layer.sites
      .map(([name, area, pin, cases, day, mentions, clauses]) => ({ name, area, pin, cases, day, mentions, clauses }))
      .filter((site) => data.embedded || trailOf(site.area).includes(state.area))
      .filter((site) => state.day === null || (site.day !== null && site.day <= state.day));
  }
  const titleOf = (site) => site.name ?? words.bare(nameOf(site.area));
  const casesAt = (site) => words.caseCount(site.cases === "unknown" ? words.unknownCount : site.cases);
  const evidence = (site) => [
    ...site.clauses.map(([clause, date, who]) =>
      element("blockquote", {}, clause, element("small", {}, [date, who].filter(Boolean).join(" · "))),
    ),
    site.mentions > site.clauses.length && element("small", {}, words.more(site.mentions - site.clauses.length)),
  ];

  function draw(fit) {
    const area = areas[state.area],
      isLeaf = !area.parts.length;
    const shown = (isLeaf ? [state.area] : area.parts).filter((code) => areas[code].outline);
    const lost = (isLeaf ? [state.area] : area.parts).filter((code) => !areas[code].outline && !isEmpty(countOf(code)));
    // The classes are those of all dates, so that a colour means the same wherever the slider is.
    const final = (code) => state.layer.counts[code]?.[measure() === "sites" ? 0 : 1] ?? 0;
    const ends = classEnds(Math.max(0, ...shown.map(final)));
    const shadeOf = (index) => SHADES[Math.round(ends.length > 1 ? (index * 4) / (ends.length - 1) : 1)];
    const isUnknown = (count) => !count[measure()] && measure() === "cases" && count.untied;
    const fillOf = (count) =>
      count[measure()]
        ? shadeOf(ends.findIndex((end) => count[measure()] <= end))
        : isUnknown(count)
          ? CASES_UNKNOWN
          : EMPTY;
    const bounds = L.latLngBounds([]),
      opacity = !data.tiles ? 1 : data.placing ? 0 : 0.5;
    const add = (shape) => bounds.extend(shape.addTo(drawing).getBounds());
    drawing.clearLayers();
    if (area.drawn) {
      const style = { color: "#52606d", weight: lost.length ? 4 : 2, dashArray: lost.length ? "6 8" : null };
      add(polygon(area.drawn, { ...style, fillColor: "#dfe4e9", fillOpacity: data.tiles ? 0 : 1, interactive: false }));
    }
    for (const code of shown) {
      const count = countOf(code);
      const shape = polygon(code, {
        color: "#7b8794",
        weight: 0.8,
        fillColor: data.placing ? EMPTY : fillOf(count),
        fillOpacity: opacity,
      });
      add(
        shape.bindTooltip(element("span", {}, nameOf(code), !data.route && ` · ${summary(count)}`), { sticky: true }),
      );
      shape.getElement().setAttribute("aria-label", nameOf(code));
      if (!isLeaf && !data.placing && !data.route && (data.embedded || areas[code].parts))
        shape.on("click", () => open(code));
      if (state.area && !isEmpty(count)) {
        L.tooltip({ permanent: true, direction: "center", className: "label" })
          .setLatLng(areas[code].middle)
          .setContent(element("span", {}, nameOf(code)))
          .addTo(drawing);
      }
    }
    for (const line of area.lines ?? [])
      add(L.polyline(points(line), { color: "#52606d", weight: 1.5, interactive: false }));
    const sites = visibleSites(),
      pinned = state.area ? sites.filter((site) => site.pin) : [];
    for (const site of pinned) {
      L.circleMarker(site.pin, {
        radius: 5,
        color: "#fff",
        weight: 1,
        fillColor: PIN,
        fillOpacity: 0.9,
        className: "pin",
      })
        .bindPopup(() => element("div", {}, element("b", {}, titleOf(site)), ` ${casesAt(site)}`, evidence(site)), {
          maxHeight: 260,
        })
        .addTo(drawing);
    }
    const route = drawRoute(data.route ?? []);

    trail.replaceChildren(
      ...trailOf(state.area).flatMap((code) => (code === state.area ? [nameOf(code)] : [link(code), " › "])),
    );
    const roles = state.layer.roles,
      unplaced = countOf(`${state.area}?`);
    const key = (colour, text, radius = 0) =>
      element("span", {}, element("i", { style: `background:${colour};border-radius:${radius}px` }), text);
    legend.replaceChildren(
      element(
        "div",
        {},
        element("b", {}, words[`${measure()}Of`][roles.length === 1 ? roles[0] : "several"]),
        ends.map((end, i) =>
          key(shadeOf(i), (ends[i - 1] ?? 0) + 1 < end ? `${(ends[i - 1] ?? 0) + 1}–${end}` : `${end}`),
        ),
        key(EMPTY, words.none),
        shown.some((code) => isUnknown(countOf(code))) && key(CASES_UNKNOWN, words.unknownCases),
        pinned.length > 0 && key(PIN, words.pins, 7),
        element("br"),
        element("b", { id: "total" }, `${words.total}: ${summary(countOf(state.area))}`),
        !isLeaf && !isEmpty(unplaced) && element("span", {}, words.unplaced(summary(unplaced))),
        lost.length > 0 &&
          element(
            "div",
            {},
            words.noOutline(lost.map((code) => `${nameOf(code)} (${summary(countOf(code))})`).join(", ")),
          ),
      ),
    );
    if (data.embedded && state.layer.unlisted) legend.append(words.unlisted(state.layer.unlisted));
    if (data.route) legend.replaceChildren(words.route);
    if (data.route || data.placing) trail.replaceChildren();
    if (data.placing) legend.replaceChildren();
    if (!data.embedded) list(sites);
    const margins = route ? { padding: [70, 70], maxZoom: 10 } : { padding: [10, 10] };
    frame = () => map.invalidateSize().fitBounds(route ?? bounds, { animate: false, ...margins });
    if (fit) frame();
  }

  function drawRoute(stops) {
    if (!stops.length) return null;
    const line = L.polyline(
      stops.map((stop) => stop.at),
      { color: PIN, weight: 2, dashArray: "4 6", interactive: false },
    );
    line.addTo(drawing);
    const places = [...Map.groupBy(stops, (stop) => String(stop.at)).values()];
    for (const [index, same] of places.entries()) {
      const style = same[0].exact ? { radius: 6, fillOpacity: 1 } : { radius: 16, dashArray: "3 4", fillOpacity: 0.1 };
      L.circleMarker(same[0].at, { color: PIN, weight: 2, ...style })
        .bindTooltip(element("span", {}, `${same.map((stop) => stop.number).join(", ")} ${same[0].site}`), {
          permanent: true,
          direction: index % 2 ? "bottom" : "top",
          offset: [0, index % 2 ? 10 : -10],
          className: "stop",
        })
        .bindPopup(
          element(
            "div",
            {},
            same.map((stop) => element("blockquote", {}, `${stop.number}. ${stop.clause}`)),
          ),
        )
        .addTo(drawing);
    }
    return line.getBounds();
  }

  function list(sites) {
    const row = (name, count, className = "") =>
      element(
        "tr",
        { className },
        [name, casesOf(count), count.sites].map((cell) => element("td", {}, cell)),
      );
    const parts = areas[state.area].parts.filter((code) => !isEmpty(countOf(code)));
    const unplaced = countOf(`${state.area}?`),
      list = element("div");
    const listFrom = (first) => {
      list.append(
        ...sites
          .slice(first, first + LISTED_SITES)
          .map((site) =>
            element(
              "details",
              {},
              element(
                "summary",
                {},
                titleOf(site),
                " ",
                element(
                  "small",
                  {},
                  [site.name && site.area !== state.area && nameOf(site.area), casesAt(site)]
                    .filter(Boolean)
                    .join(" · "),
                ),
              ),
              evidence(site),
            ),
          ),
      );
      const next = first + LISTED_SITES,
        onclick = ({ target }) => {
          target.remove();
          listFrom(next);
        };
      if (next < sites.length) list.append(element("button", { onclick }, words.more(sites.length - next)));
    };
    listFrom(0);
    listing.replaceChildren(
      element(
        "div",
        {},
        element("h2", {}, nameOf(state.area)),
        element(
          "table",
          {},
          element(
            "tr",
            {},
            [words.area, words.cases, words.sites].map((title) => element("th", {}, title)),
          ),
          parts
            .sort((a, b) => countOf(b)[measure()] - countOf(a)[measure()])
            .map((code) => row(link(code), countOf(code))),
          areas[state.area].parts.length > 0 && !isEmpty(unplaced) && row(words.unknown, unplaced),
          row(words.total, countOf(state.area), "total"),
        ),
        parts.length > 0 && element("small", {}, `${words.drill} ${words.overlap}`),
        element("h2", {}, words.sites),
        list,
        state.layer.unlisted > 0 && element("p", { className: "quiet" }, words.unlisted(state.layer.unlisted)),
      ),
    );
    controls.querySelector(`[name=measure][value=${measure()}]`).checked = true;
  }

  function addControls() {
    const choice = (name, value, text, checked, choose) =>
      element(
        "label",
        {},
        element("input", {
          type: "radio",
          name,
          value,
          checked,
          onchange: () => {
            choose();
            draw(false);
          },
        }),
        " ",
        text,
      );
    const when = element("span", {}, words.allDates),
      last = data.days.length;
    const oninput = ({ target }) => {
      state.day = target.valueAsNumber < last ? target.valueAsNumber : null;
      when.textContent = state.day === null ? words.allDates : words.upTo(data.days[state.day].replace(/^--/, ""));
      draw(false);
    };
    controls.append(
      element(
        "div",
        {},
        element("h2", {}, words.layer),
        data.layers.map((layer) =>
          choice("layer", layer.roles[0], words[layer.roles[0]], layer === state.layer, () => {
            state.layer = layer;
          }),
        ),
        element("h2", {}, words.measure),
        ["cases", "sites"].map((name) =>
          choice("measure", name, words[name], false, () => {
            state.measure = name;
          }),
        ),
        last > 1 &&
          element(
            "label",
            {},
            element("h2", {}, when),
            element("input", { type: "range", min: 0, max: last, value: last, oninput }),
          ),
      ),
    );
  }

  if (data.placing) map.on("click", ({ latlng }) => parent.postMessage({ point: [latlng.lng, latlng.lat] }, "*"));
  if (!data.embedded) addControls();
  draw(true);
}
