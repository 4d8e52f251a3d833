<View>
  <Style>
    .guide * { font-size: 13px !important; font-weight: 400 !important; line-height: 1.5 !important; margin: 0 0 2px !important; }
    .record .lsf-htx-richtext { font-size: 20px; line-height: 2.2; }
  </Style>
  <View className="guide">
    <Header value="请核对预标注：把地址切分为省、市、区县、道路、门牌、楼栋等要素，每个要素一段；重复的内容和连接符标 redundant。鼠标停在标签上可看说明；按标签上的键，再划选文字。"/>
    <Header value="Check the suggestions: split the address into its elements, one span each. Repeated parts and dashes are redundant. Hover over a label for its meaning; press its key, then select the text."/>
  </View>
  <Labels name="label" toName="text">
    <Label value="country" background="#364fc7" hotkey="1" hint="国家 Country"/>
    <Label value="prov" background="#1971c2" hotkey="2" hint="省 Province"/>
    <Label value="city" background="#0c8599" hotkey="3" hint="市 City"/>
    <Label value="district" background="#5f3dc4" hotkey="4" hint="区县 District"/>
    <Label value="devzone" background="#9c36b5" hotkey="5" hint="开发区 Development zone"/>
    <Label value="town" background="#099268" hotkey="6" hint="乡镇街道 Township"/>
    <Label value="community" background="#66a80f" hotkey="7" hint="村、社区 Village or community"/>
    <Label value="road" background="#e8590c" hotkey="8" hint="道路 Road"/>
    <Label value="roadno" background="#f08c00" hotkey="9" hint="门牌号 Road number"/>
    <Label value="subroad" background="#c2255c" hotkey="0" hint="支路 Side road"/>
    <Label value="subroadno" background="#e64980" hotkey="q" hint="支路门牌 Side road number"/>
    <Label value="poi" background="#2f9e44" hotkey="w" hint="小区、大厦、单位 Estate, building or firm"/>
    <Label value="subpoi" background="#20c997" hotkey="e" hint="其中的分区 Part of it"/>
    <Label value="houseno" background="#e03131" hotkey="t" hint="楼栋 Block"/>
    <Label value="cellno" background="#a9662b" hotkey="a" hint="单元 Unit"/>
    <Label value="floorno" background="#d4a200" hotkey="s" hint="楼层 Floor"/>
    <Label value="roomno" background="#7950f2" hotkey="d" hint="房号 Room"/>
    <Label value="person" background="#1098ad" hotkey="f" hint="楼内单位或部门 Firm inside a building"/>
    <Label value="assist" background="#846358" hotkey="g" hint="方位词 Direction words"/>
    <Label value="redundant" background="#868e96" hotkey="z" hint="重复或多余 Repeated or needless"/>
    <Label value="otherinfo" background="#495057" hotkey="x" hint="其他 Other"/>
  </Labels>
  <View className="record">
    <Text name="text" value="$text" granularity="symbol" showLabels="true"/>
  </View>
</View>
