"""Only loopback servers that the tests start are ever contacted."""

import gzip
import time
from dataclasses import replace
from ipaddress import ip_address
from itertools import pairwise

import pytest

from geocore.sites.crawl import Crawler, Limits
from geocore.sites.intake import Intake
from geocore.sites.public import PublicOnly, is_public

QUICK = Limits(delay=0)


def page(text, *links):
    return 200, {}, f"<meta charset=utf-8><p>{text}</p>" + "".join(f"<li><a href='{link}'>更多</a>" for link in links)


def fetch(crawler, *urls):
    intake = Intake()
    for url in urls:
        intake.add(url)
    crawler.fetch_into(intake)
    return [report.text for report in intake.reports], intake.problems


def test_one_bad_link_is_named_and_the_rest_goes_on(website):
    gbk = 200, {"Content-Type": "text/html; charset=gbk"}, "<p>现住深圳</p>".encode("gbk")
    pdf, loop = (200, {"Content-Type": "application/pdf"}, ""), (302, {"Location": "/loop"}, "")
    site = website(
        {
            "/empty": page(""),
            "/pdf": pdf,
            "/loop": loop,
            "/ftp": (302, {"Location": "ftp://127.0.0.1/"}, ""),
            "/good": gbk,
        }
    )
    bad = [site.url + path for path in ("/dead", "/empty", "/pdf", "/loop", "/ftp")]
    texts, problems = fetch(Crawler(QUICK), *bad, f"{site.url}/good")
    assert texts == ["现住深圳"]
    assert [problem.partition(": ")[0] for problem in problems] == bad


def test_a_crawl_keeps_to_its_site_its_depth_and_robots(website):
    other = website({"/": page("别站")})
    site = website(
        {
            "/robots.txt": (200, {}, "User-agent: *\nDisallow: /private"),
            "/": page("", "a#top", "/a", "/private/x", "/moved", other.url, "/file.zip", "mailto:x"),
            "/a": page("甲", "/deep"),
            "/moved": (301, {"Location": "/private/y"}, ""),
        }
    )
    texts, problems = fetch(Crawler(replace(QUICK, depth=1)), f"{site.url}/")
    assert (texts, other.requests) == (["甲"], [])
    assert site.requests == ["/robots.txt", "/", "/a", "/moved"]
    assert ["robots.txt" in problem for problem in problems] == [True, True]


def test_a_site_whose_robots_cannot_be_read_is_left_alone(website):
    site = website({"/robots.txt": (500, {}, ""), "/": page("甲")})
    assert fetch(Crawler(QUICK), f"{site.url}/")[0] == []
    assert "/" not in site.requests


def test_it_waits_between_requests_and_longer_after_each_failure(website):
    times = []

    def flaky(handler):
        times.append(time.monotonic())
        return (503, {}, "") if len(times) in (2, 3) else page("甲")

    site = website({"/a": flaky, "/b": flaky})
    assert fetch(Crawler(Limits(delay=0.05)), f"{site.url}/a", f"{site.url}/b") == (["甲", "甲"], [])
    assert all(
        later - earlier >= least for (earlier, later), least in zip(pairwise(times), (0.05, 0.1, 0.2), strict=True)
    )


def test_size_and_time_are_limited(website):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        try:
            for _ in range(100):
                handler.wfile.write(b"x")
                time.sleep(0.05)
        except OSError:
            pass
        return None, {}, ""

    site = website({"/big": page("长" * 1000), "/slow": drip, "/later": (429, {"Retry-After": "9999"}, "")})
    limits = replace(QUICK, page_bytes=2000, page_seconds=0.5)
    texts, (big, slow, later) = fetch(Crawler(limits), *(site.url + path for path in ("/big", "/slow", "/later")))
    assert (texts, "larger" in big, "too long" in slow, "longer wait" in later) == ([], True, True, True)


def test_a_page_that_is_compressed_twice_is_not_unpacked(website):
    once = gzip.compress(page("甲")[2].encode())
    packed = {"/once": ("gzip", once), "/twice": ("gzip, gzip", gzip.compress(once))}
    site = website({path: (200, {"Content-Encoding": how}, body) for path, (how, body) in packed.items()})
    texts, (problem,) = fetch(Crawler(QUICK), *(site.url + path for path in packed))
    assert (texts, "/twice: it is compressed" in problem) == (["甲"], True)


def test_a_crawl_resumes_where_its_limit_stopped_it(website, tmp_path):
    site = website({"/": page("", "/1", "/2", "/3"), **{f"/{n}": page(f"第{n}页") for n in (1, 2, 3)}})
    limits = replace(QUICK, depth=1, pages=2)
    texts, (problem,) = fetch(Crawler(limits, tmp_path), f"{site.url}/")
    assert texts == ["第1页", "第2页"]
    assert problem.startswith(f"{site.url}/3: not fetched")
    site.requests.clear()
    assert fetch(Crawler(limits, tmp_path), f"{site.url}/") == (["第1页", "第2页", "第3页"], [])
    assert site.requests == ["/robots.txt", "/3"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_a_typed_url_never_reaches_this_machine(website, host):
    site = website({"/": page("甲")})
    texts, (problem,) = fetch(Crawler.for_public_sites(QUICK), f"http://{host}:{site.server_port}/")
    assert (texts, site.requests, "private address" in problem) == ([], [], True)


def test_nor_by_a_redirect(website):
    """One loopback address stands in for the public internet."""
    private = website({"/": page("内网")}, host="127.0.0.2")
    public = website({"/": (302, {"Location": f"{private.url}/"}, ""), "/good": page("甲")})
    transport = PublicOnly(allows=lambda address: str(address) == "127.0.0.1")
    texts, (problem,) = fetch(Crawler(QUICK, transport=transport), f"{public.url}/", f"{public.url}/good")
    assert (texts, private.requests, "private address" in problem) == (["甲"], [], True)


def test_which_addresses_are_public():
    """Addresses are only classified here."""
    private = "10.0.0.1 192.168.1.1 100.64.0.1 169.254.0.1 0.0.0.0 224.0.0.1"
    private += " ::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert not any(is_public(ip_address(address)) for address in private.split())
    assert is_public(ip_address("1.2.3.4"))
