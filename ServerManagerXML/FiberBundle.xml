<ServerManagerConfiguration>
  <ProxyGroup name="sources">
    <SourceProxy name="FiberBundle" label="Fiber Bundle" class="vtkMongeFiberBundle">
      <Documentation short_help="Makes a Mobius strip, a cylinder or the unit tangent bundle of the sphere.">
        The bundle has the point arrays FiberId, BaseCoordinates, BaseAngle and FiberCoordinates.
        Its two-point lines are the links between fibers, with the cell arrays Weight and
        BaseDistance.
      </Documentation>
      <IntVectorProperty name="Type" label="Type" command="SetType"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Mobius Strip"/>
          <Entry value="1" text="Cylinder"/>
          <Entry value="2" text="Sphere Unit Tangent"/>
        </EnumerationDomain>
        <Documentation>
          The two strips differ only in the twist of their links at one seam.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="BaseResolution" label="Base Resolution" command="SetBaseResolution"
        number_of_elements="1" default_values="50">
        <IntRangeDomain name="range" min="3"/>
        <Documentation>The number of fibers.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="FiberResolution" label="Fiber Resolution" command="SetFiberResolution"
        number_of_elements="1" default_values="20">
        <IntRangeDomain name="range" min="2"/>
        <Documentation>The number of points in each fiber.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="BaseNeighbors" label="Base Neighbors" command="SetBaseNeighbors"
        number_of_elements="1" default_values="24">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>
          Two fibers are linked if either is among this many nearest of the other.
        </Documentation>
      </IntVectorProperty>
      <Hints>
        <ShowInMenu category="MongeKit" icon=":/MongeKit/FiberBundle.svg"/>
        <FirstLook>
          <Show><Color array="FiberId" scale="Whole"/></Show>
          <Number count="Points" label="Points"/>
          <Number count="Cells" label="Cells"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
