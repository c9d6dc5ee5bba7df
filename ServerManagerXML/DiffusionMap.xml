<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="DiffusionMap" label="Diffusion Map" class="vtkMongeDiffusionMap">
      <Documentation short_help="Embeds a cloud, or a table of distances, by a random walk on it.">
        The kernel is exp(-d^2 / eps). The output Points is the input, with the point arrays
        DiffusionCoordinates, FirstCoordinate and Component and the field Eigenvalues; for a table
        it is one point a row, at its diffusion coordinates unless it has two or three of its own.
        Spectrum is a table of the eigenvalues.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection" port_index="0">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/><DataType value="vtkHyperTreeGrid"/><DataType value="vtkTable"/></DataTypeDomain>
        <InputArrayDomain name="points" attribute_type="point" optional="1"/>
        <Documentation>
          A data set; a table with a point for each row; or a square table of distances, as a column for
          each row or as one column named Distances.
        </Documentation>
      </InputProperty>
      @DiffusionOptions@
      <IntVectorProperty name="BaseNeighbors" label="Base Neighbors" command="SetBaseNeighbors"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>
          Keeps a pair only if either point is among this many nearest of the other. With 0, the
          bandwidth alone decides.
        </Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="InputCoordinates" label="Input Coordinates" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2" panel_visibility="advanced"
        default_values="0;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="points" none_string="None">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          A point array of any dimension to use in place of the positions.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <IntVectorProperty name="TableValues" label="Table Values" command="SetTableValues"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Automatic"/>
          <Entry value="1" text="Distances"/>
          <Entry value="2" text="Coordinates"/>
        </EnumerationDomain>
        <Documentation>
          What the numbers of a table are. Automatic takes a square table as distances, and any other
          as a point for each row.
        </Documentation>
      </IntVectorProperty>
      @InvalidPoints@
      @Device@
      @Threads@
      <OutputPort index="0" name="Points"/>
      <OutputPort index="1" name="Spectrum"/>
      <Hints>
        <ShowInMenu category="MongeKit Diffusion" icon=":/MongeKit/DiffusionMap.svg"/>
        <View type="None" port="1"/>
        <PipelineIcon name="SpreadSheetView" port="1"/>
        <FirstLook>
          <Show output="Points"><Color array="FirstCoordinate" scale="Signed"/></Show>
          <Number array="Eigenvalues" label="Eigenvalues"/>
          <Number array="BaseBandwidth" label="Bandwidth"/>
          <Number array="NumberOfComponents" label="Connected parts"/>
          <Number array="Converged" label="Converged" format="Alarm"/>
          <Chart output="Spectrum" x="Index" y="Eigenvalue" label="Chart the spectrum"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
