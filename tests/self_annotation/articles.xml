<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="de">
  <!-- Invented articles about invented places, in the layout of the German Wikipedia. -->
  <siteinfo><sitename>Beispiel</sitename></siteinfo>
  <page>
    <title>Erlenroth</title>
    <ns>0</ns>
    <revision>
      <timestamp>2020-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Ein alter Entwurf.</text>
    </revision>
    <revision>
      <timestamp>2024-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">{{Infobox Gemeinde in Deutschland
|Bundesland = Rheinland-Pfalz
|Landkreis = Bad Tannach &lt;!-- seit 1969 --&gt;
|Höhe = 330
}}
[[Datei:Erlenroth.jpg|mini|Blick auf [[Großweiden]]]]
'''Erlenroth''' ist eine [[Ortsgemeinde (Rheinland-Pfalz)|Ortsgemeinde]] im [[Landkreis Bad&amp;nbsp;Tannach]] in [[Rheinland-Pfalz]] (Deutschland).&lt;ref&gt;Amtsblatt, S. 3&lt;/ref&gt;

== Verkehr ==
Ein Bus fährt von Erlenroth nach Kleinbach. Zu Erlenroth gehören die Ortsteile Kleinbach und Moosheim.
[[Kategorie:Ort im Landkreis Bad Tannach]]</text>
    </revision>
  </page>
  <page>
    <title>Kleinbach (Erlenroth)</title>
    <ns>0</ns>
    <revision><text xml:space="preserve">{{Infobox Ortsteil einer Gemeinde in Deutschland
| Ortsteil = Kleinbach
| Gemeindeart = Gemeinde
| Gemeindename = Erlenroth
}}
'''Kleinbach''' ist ein Ortsteil der Gemeinde [[Erlenroth]] im Landkreis Bad Tannach.</text></revision>
  </page>
  <page>
    <title>Moosheim</title>
    <ns>0</ns>
    <revision><text xml:space="preserve">{{Infobox Ortsteil einer Gemeinde in Deutschland
| Gemeindename = [[Erlenroth]]
}}
'''Moosheim''' ist der kleinste Ortsteil Erlenroths. Moosheim liegt nördlich von Großweiden.</text></revision>
  </page>
  <page>
    <title>Großweiden</title>
    <ns>0</ns>
    <revision><text xml:space="preserve">{{Infobox Gemeinde in Deutschland
|Bundesland = Hessen
|Kreis = Lindau-Aue
}}
'''Grossweiden''' ist die größte Gemeinde des Landkreises Lindau-Aue. Großweiden liegt in der Nähe von Erlenroth.</text></revision>
  </page>
  <page>
    <title>Kleinbach (Großweiden)</title>
    <ns>0</ns>
    <revision><text xml:space="preserve">{{Infobox Ortsteil einer Gemeinde in Deutschland
| Gemeindename = Großweiden
}}
'''Kleinbach''' gehört seit 1972 zur Gemeinde Großweiden.</text></revision>
  </page>
  <page>
    <title>Erlenrot</title>
    <ns>0</ns>
    <redirect title="Erlenroth" />
    <revision><text xml:space="preserve">#WEITERLEITUNG [[Erlenroth]]</text></revision>
  </page>
  <page>
    <title>Diskussion:Erlenroth</title>
    <ns>1</ns>
    <revision><text xml:space="preserve">Stimmt die Höhe?</text></revision>
  </page>
</mediawiki>
