<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="MatchShapes" label="Match Shapes" class="vtkMongeMatchShapes">
      <Documentation short_help="Aligns a collection of shapes without landmarks, measures them and links them.">
        Each block of the input is a shape. The output Shapes has them in one pose, at unit RMS
        radius. Bundle has their samples, with soft links between neighboring shapes. Table has a
        row for each shape: Name, its labels, Size, Mirrored, PoseDoubt, Matrix (from the file to
        Shapes, by rows) and Distances (NaN for pairs that were not matched). The pairwise work is
        kept: a change of BaseNeighbors or of the labels does not repeat it.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection" port_index="0">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkCompositeDataSet"/></DataTypeDomain>
        <Documentation>The shapes, a block each: meshes, or clouds with no faces.</Documentation>
      </InputProperty>
      <IntVectorProperty name="Alignment" label="Alignment" command="SetAlignment"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Search"/>
          <Entry value="1" text="As Given"/>
        </EnumerationDomain>
        <Documentation>
          Search finds each pose, position and size. As Given is for shapes that are aligned
          already, and leaves them where they are.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="AllowReflection" label="Allow Reflection" command="SetAllowReflection"
        number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Lets a shape be mirrored, as left and right teeth must be.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Alignment" value="0"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="PointsPerShape" label="Points Per Shape" command="SetPointsPerShape"
        number_of_elements="1" default_values="256">
        <IntRangeDomain name="range" min="16"/>
        <Documentation>
          The samples of each shape in the bundle. Poses and distances use at most 256.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="BaseNeighbors" label="Base Neighbors" command="SetBaseNeighbors"
        number_of_elements="1" default_values="8">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>
          Two shapes are linked if either is among this many nearest of the other, or if that is
          needed to connect the collection.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="CandidatesPerShape" label="Candidates Per Shape" command="SetCandidatesPerShape"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>
          How many likely neighbors each shape is measured against. With 0: all in a collection of
          up to 200, and 64 in a larger one.
        </Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="DistancesFile" label="Distances File" command="SetDistancesFile"
        number_of_elements="1" default_values="" panel_visibility="advanced">
        <FileListDomain name="files"/>
        <Documentation>
          An optional CSV table of your own distances, with a row and a column for each shape. It
          replaces the measured ones.
        </Documentation>
        <Hints>
          <FileChooser extensions="csv tsv txt" file_description="Tables"/>
        </Hints>
      </StringVectorProperty>
      <StringVectorProperty name="PinnedPoses" label="Pinned Poses" command="AddPinnedPose"
        clean_command="ClearPinnedPoses" repeat_command="1" number_of_elements_per_command="5"
        element_types="2 1 1 1 0" panel_visibility="advanced">
        <Documentation>
          Poses set by hand: the name of a shape, its turns in degrees about x, y and z as in the
          Transform filter, and 1 if its x is to be mirrored first.
        </Documentation>
        <Hints>
          <ShowComponentLabels>
            <ComponentLabel component="0" label="Name"/>
            <ComponentLabel component="1" label="X"/>
            <ComponentLabel component="2" label="Y"/>
            <ComponentLabel component="3" label="Z"/>
            <ComponentLabel component="4" label="Mirror"/>
          </ShowComponentLabels>
        </Hints>
      </StringVectorProperty>
      @InvalidPoints@
      @Device@
      @Threads@
      <OutputPort index="0" name="Shapes"/>
      <OutputPort index="1" name="Bundle"/>
      <OutputPort index="2" name="Table"/>
      <Hints>
        <ShowInMenu category="MongeKit Shapes" icon=":/MongeKit/MatchShapes.svg"/>
        <View type="None" port="1"/>
        <PipelineIcon name="SpreadSheetView" port="2"/>
        <FirstLook output="Table">
          <Show output="Shapes"/>
          <Number output="Shapes" count="Blocks" label="Shapes"/>
          <Number array="PairsMatched" label="Pairs matched"/>
          <Number array="PoseDoubt" label="Doubt of the poses"/>
          <Table output="Table" label="Table"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
