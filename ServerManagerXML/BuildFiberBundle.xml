<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="BuildFiberBundle" label="Build Fiber Bundle" class="vtkMongeBuildFiberBundle">
      <Documentation short_help="Makes a bundle from points with base and fiber coordinates.">
        Points with equal base coordinates make a fiber. In each pair of neighboring fibers, every
        point is linked to the point of the other fiber that is nearest in fiber coordinates. A link
        weighs 1 if both ends pick it, and one half if only one does.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection" port_index="0">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/></DataTypeDomain>
        <InputArrayDomain name="points" attribute_type="point" optional="1"/>
        <Documentation>Points with two point arrays.</Documentation>
      </InputProperty>
      <StringVectorProperty name="BaseCoordinates" label="Base Coordinates" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="0;0;0;0;" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="points">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          A point array that is the same on each fiber. Distances between fibers are taken in it.
        </Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="FiberCoordinates" label="Fiber Coordinates" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="1;0;0;0;" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="points">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          A point array of positions within the fibers. Give an angle as its cosine and sine.
        </Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="BaseNeighbors" label="Base Neighbors" command="SetBaseNeighbors"
        number_of_elements="1" default_values="24">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>
          Two fibers are linked if either is among this many nearest of the other.
        </Documentation>
      </IntVectorProperty>
      @InvalidPoints@
      @Threads@
      <Hints>
        <ShowInMenu category="MongeKit Diffusion" icon=":/MongeKit/BuildFiberBundle.svg"/>
        <FirstLook>
          <Show><Color array="FiberId" scale="Whole"/></Show>
          <Number count="Points" label="Points"/>
          <Number count="Cells" label="Cells"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
