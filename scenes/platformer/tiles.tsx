<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="16" tileheight="16" tilecount="56" columns="8">
 <image source="tiles.png" width="128" height="112"/>
 <tile id="21">
  <properties>
   <property name="one_way" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="22">
  <properties>
   <property name="one_way" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="23">
  <properties>
   <property name="one_way" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="32">
  <animation>
   <frame tileid="32" duration="167"/>
   <frame tileid="33" duration="167"/>
   <frame tileid="34" duration="167"/>
   <frame tileid="35" duration="167"/>
  </animation>
 </tile>
 <tile id="36">
  <animation>
   <frame tileid="36" duration="250"/>
   <frame tileid="37" duration="250"/>
   <frame tileid="38" duration="250"/>
   <frame tileid="39" duration="250"/>
  </animation>
 </tile>
 <tile id="40">
  <animation>
   <frame tileid="40" duration="125"/>
   <frame tileid="41" duration="125"/>
   <frame tileid="42" duration="125"/>
   <frame tileid="43" duration="125"/>
  </animation>
 </tile>
 <tile id="52">
  <objectgroup draworder="index" id="2">
   <object id="1" x="0" y="16">
    <polygon points="0,0 16,-16 16,0"/>
   </object>
  </objectgroup>
 </tile>
</tileset>
