<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="scenery" tilewidth="96" tileheight="112" tilecount="8" columns="0">
 <grid orientation="orthogonal" width="1" height="1"/>
 <tile id="0">
  <image source="../art/oak.png" width="96" height="112"/>
 </tile>
 <tile id="1">
  <image source="../art/blossom.png" width="96" height="112"/>
 </tile>
 <tile id="2">
  <image source="../art/pine.png" width="48" height="80"/>
 </tile>
 <tile id="3">
  <image source="../art/bush.png" width="40" height="24"/>
 </tile>
 <tile id="4">
  <image source="../art/pillar.png" width="20" height="48"/>
 </tile>
 <tile id="5">
  <image source="../art/pillar_short.png" width="20" height="28"/>
 </tile>
 <tile id="6">
  <image source="../art/arch.png" width="64" height="72"/>
 </tile>
 <tile id="7">
  <image source="../art/tent.png" width="56" height="36"/>
 </tile>
</tileset>
