<View>
  <Style>
    .guide * { font-size: 13px !important; font-weight: 400 !important; line-height: 1.5 !important; margin: 0 0 2px !important; }
    .record { padding-top: 64px; }
    .record .lsf-htx-richtext { font-size: 20px; line-height: 4; }
  </Style>
  <View className="guide">
    <Header value="请核对地名和箭头。箭头从参照物出发：“甲在乙的北部”是 乙→甲，类型为 contains 和 north。只标句中明说的关系。选中地名后按 Alt+R 再点另一个地名即可连线，然后在右侧 Relations 中选择类型，可多选；没有类型的箭头不用于训练。"/>
    <Header value="Check the places and arrows. An arrow starts at the reference: “A is in the north of B” is B→A, with contains and north. Label only what the sentence states. Select a place, press Alt+R, click another, then choose one or more types under Relations. An arrow without a type is not trained on."/>
  </View>
  <Labels name="label" toName="text">
    <Label value="ADM" background="#1971c2" hotkey="1" hint="行政区、聚落 Country, division or settlement"/>
    <Label value="NATURE" background="#2f9e44" hotkey="2" hint="山、河、湖、海、岛、平原 Natural feature"/>
    <Label value="TRANS" background="#e8590c" hotkey="3" hint="铁路、公路、桥、港、站 Transport"/>
    <Label value="FACILITY" background="#9c36b5" hotkey="4" hint="水库、电站、矿、厂 Reservoir, plant or mine"/>
    <Label value="MONUMENT" background="#c2255c" hotkey="5" hint="寺、陵、遗址、关隘 Monument"/>
    <Label value="POI" background="#0c8599" hotkey="6" hint="学校、公园、景区 School, park or other site"/>
    <Label value="COORD" background="#5c940d" hotkey="7" hint="经纬度 Latitude or longitude"/>
    <Label value="SPATIAL" background="#f08c00" hotkey="8" hint="无明确边界的区域、现象 Region or phenomenon"/>
  </Labels>
  <Relations>
    <Relation value="contains"/>
    <Relation value="equals"/>
    <Relation value="touch"/>
    <Relation value="overlaps"/>
    <Relation value="intersects"/>
    <Relation value="traverse"/>
    <Relation value="disjoint"/>
    <Relation value="surrounds"/>
    <Relation value="east"/>
    <Relation value="south"/>
    <Relation value="west"/>
    <Relation value="north"/>
    <Relation value="northeast"/>
    <Relation value="southeast"/>
    <Relation value="southwest"/>
    <Relation value="northwest"/>
    <Relation value="center"/>
    <Relation value="front"/>
    <Relation value="behind"/>
    <Relation value="left"/>
    <Relation value="right"/>
    <Relation value="distance"/>
  </Relations>
  <View className="record">
    <Text name="text" value="$text" granularity="symbol" showLabels="true"/>
  </View>
</View>
