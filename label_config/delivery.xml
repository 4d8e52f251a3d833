<View>
  <Style>
    .guide * { font-size: 13px !important; font-weight: 400 !important; line-height: 1.5 !important; margin: 0 0 2px !important; }
    .record .lsf-htx-richtext { font-size: 20px; line-height: 2.2; }
  </Style>
  <View className="guide">
    <Header value="请核对预标注：PER 姓名，TEL 电话，LOC 行政区划和道路门牌，PLT 小区、大厦或单位，INF 楼栋房号等细节。相连的同类内容标为一段，不含“收件人：”和分隔符。按数字键选标签，再划选文字。"/>
    <Header value="Check the suggestions: PER name, TEL phone, LOC divisions and road, PLT estate, building or firm, INF block and room. Neighbouring parts of one kind are one span, without headings or separators. Press a number, then select the text."/>
  </View>
  <Labels name="label" toName="text">
    <Label value="PER" background="#e8590c" hotkey="1" hint="姓名 Name"/>
    <Label value="TEL" background="#9c36b5" hotkey="2" hint="电话 Phone number"/>
    <Label value="LOC" background="#1971c2" hotkey="3" hint="行政区划、道路 Divisions and road"/>
    <Label value="PLT" background="#2f9e44" hotkey="4" hint="小区、大厦、单位 Estate, building or firm"/>
    <Label value="INF" background="#f08c00" hotkey="5" hint="楼栋房号 Block and room"/>
  </Labels>
  <View className="record">
    <Text name="text" value="$text" granularity="symbol" showLabels="true"/>
  </View>
</View>
