<View>
  <Style>
    .guide * { font-size: 13px !important; font-weight: 400 !important; line-height: 1.5 !important; margin: 0 0 2px !important; }
    .record .lsf-htx-richtext { font-size: 20px; line-height: 2.2; }
  </Style>
  <View className="guide">
    <Header value="请核对预标注：标出病例居住、去过或就诊的每个地点（PLACE）。连写的地址标为一段，“武汉抵达深圳”是两个地点；否认去过的地方不标。按 1 选标签，再划选文字。"/>
    <Header value="Check the suggestions: mark each PLACE where the case lived, went or was treated. An address written in one run is one span, but 武汉抵达深圳 is two places. Leave out places that are denied. Press 1, then select the text."/>
  </View>
  <Labels name="label" toName="text">
    <Label value="PLACE" background="#e03131" hotkey="1" hint="地点 Place"/>
  </Labels>
  <View className="record">
    <Text name="text" value="$text" granularity="symbol"/>
  </View>
</View>
