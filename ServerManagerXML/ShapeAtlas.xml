<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="ShapeAtlas" label="Shape Atlas" class="vtkMongeShapeAtlas">
      <Documentation short_help="Gives aligned shapes one frame, one segmentation and the same landmarks.">
        It takes Shapes and Bundle from Match Shapes. The output Shapes has the full meshes with the
        point arrays CommonCoordinates, which is the position on the mean shape, and Segment.
        Landmarks shows those of one shape carried to all, and Landmark Table lists them, with their
        Error where a shape has its own. Pseudolandmarks lists as many points on each shape, in
        corresponding order.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection" port_index="0">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkCompositeDataSet"/></DataTypeDomain>
        <Documentation>The aligned shapes: the output Shapes of Match Shapes.</Documentation>
      </InputProperty>
      <InputProperty name="Bundle" command="SetInputConnection" port_index="1">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/></DataTypeDomain>
        <Documentation>Their bundle: the output Bundle of Match Shapes.</Documentation>
      </InputProperty>
      <IntVectorProperty name="Layout" label="Layout" command="SetLayout"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Grid"/>
          <Entry value="1" text="Overlaid"/>
        </EnumerationDomain>
        <Documentation>
          Grid sets the shapes side by side. Overlaid leaves them where they are.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="NumberOfSegments" label="Number Of Segments" command="SetNumberOfSegments"
        number_of_elements="1" default_values="12">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>How many parts each shape is cut into.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="NumberOfPseudolandmarks" label="Number Of Pseudolandmarks" command="SetNumberOfPseudolandmarks"
        number_of_elements="1" default_values="128">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>How many corresponding points each shape gets.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="LandmarksFile" label="Landmarks File" command="SetLandmarksFile"
        number_of_elements="1" default_values="">
        <FileListDomain name="files"/>
        <Documentation>
          Optional landmarks: a CSV table with the columns name, landmark, x, y and z, a TPS file, or
          a folder of Slicer's .mrk.json or .fcsv files, for which one of them may stand.
        </Documentation>
        <Hints>
          <FileChooser extensions="csv tsv txt tps TPS json fcsv" file_description="Landmarks"/>
        </Hints>
      </StringVectorProperty>
      <StringVectorProperty name="ReferenceShape" label="Reference Shape" command="SetReferenceShape"
        number_of_elements="1" default_values="">
        <Documentation>
          The shape whose landmarks are carried to all. With no name, the first in the file.
        </Documentation>
      </StringVectorProperty>
      @BadFiles@
      @InvalidPoints@
      @Threads@
      <OutputPort index="0" name="Shapes"/>
      <OutputPort index="1" name="Landmarks"/>
      <OutputPort index="2" name="Landmark Table"/>
      <OutputPort index="3" name="Pseudolandmarks"/>
      <Hints>
        <ShowInMenu category="MongeKit Shapes" icon=":/MongeKit/ShapeAtlas.svg"/>
        <View type="None" port="2"/>
        <View type="None" port="3"/>
        <PipelineIcon name="SpreadSheetView" port="2"/>
        <PipelineIcon name="SpreadSheetView" port="3"/>
        <FirstLook>
          <Show output="Shapes"><Color array="Segment" scale="Labels"/></Show>
          <Show output="Landmarks" solid="1 1 1"/>
          <Number count="Blocks" label="Shapes"/>
          <Number output="Landmark Table" array="ReferenceShape" label="Landmarks from"/>
          <Number output="Landmark Table" array="LandmarkError" label="Landmark error"/>
          <Table output="Landmark Table" label="Landmarks"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
