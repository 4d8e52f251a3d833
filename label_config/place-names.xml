<View>
  <Style>
    .guide * { font-size: 13px !important; font-weight: 400 !important; line-height: 1.5 !important; margin: 0 0 2px !important; }
    .record .lsf-htx-richtext { font-size: 20px; line-height: 2.2; }
  </Style>
  <View className="guide">
    <Header value="请核对预标注：省、市、区县不标，其余部分整体标为一类：机构（学校、机关、公司）、生活服务（商店、餐饮、酒店、医疗）、专名（小区、楼宇、道路、车站）或村庄。按数字键选标签，再划选文字。"/>
    <Header value="Check the suggestions: leave out the province, city and district, and mark the rest as one name: an organization (school, agency, firm), a living service (shop, restaurant, hotel, clinic), a special place (estate, building, road, station) or a village. Press a number, then select the text."/>
  </View>
  <Labels name="label" toName="text">
    <Label value="organization" background="#1971c2" hotkey="1" hint="机构 Organization"/>
    <Label value="living_service" background="#e8590c" hotkey="2" hint="生活服务 Living service"/>
    <Label value="special" background="#9c36b5" hotkey="3" hint="专名 Special place"/>
    <Label value="village" background="#2f9e44" hotkey="4" hint="村庄 Village"/>
  </Labels>
  <View className="record">
    <Text name="text" value="$text" granularity="symbol" showLabels="true"/>
  </View>
</View>
