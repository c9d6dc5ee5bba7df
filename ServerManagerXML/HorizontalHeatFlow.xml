<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="HorizontalHeatFlow" label="Horizontal Heat Flow" class="vtkMongeHorizontalHeatFlow">
      <Documentation short_help="Spreads heat from a spot on one fiber to the corresponding spots on the others.">
        The flow is a time series: at each step, every point takes the mean of the points that it is
        linked to. The output Heat is the bundle without its links, or Shapes if that is given, with
        the point arrays Heat and RelativeHeat, which is Heat over its largest value in the frame.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection" port_index="0">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/></DataTypeDomain>
        <InputArrayDomain name="scalars" attribute_type="point" number_of_components="1" optional="1"/>
        <Documentation>A bundle.</Documentation>
      </InputProperty>
      <InputProperty name="Shapes" command="SetInputConnection" port_index="1">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkCompositeDataSet"/></DataTypeDomain>
        <Documentation>
          Optional meshes to mark and to show the heat on: the output Shapes of Shape Atlas or of
          Match Shapes.
        </Documentation>
        <Hints><Optional/></Hints>
      </InputProperty>
      <DoubleVectorProperty name="Spot" label="Spot" command="SetSpot"
        number_of_elements="3" default_values="0 0 0">
        <Documentation>
          The heat starts around the point of the output that is nearest to this, on its fiber
          alone.
        </Documentation>
      </DoubleVectorProperty>
      <PropertyGroup label="Spot" panel_widget="InteractiveHandle">
        <Property function="WorldPosition" name="Spot"/>
      </PropertyGroup>
      <DoubleVectorProperty name="Radius" label="Radius" command="SetRadius"
        number_of_elements="1" default_values="0.15">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>The width of the spot, as a share of the size of its fiber.</Documentation>
      </DoubleVectorProperty>
      <StringVectorProperty name="InitialHeat" label="Initial Heat" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2" panel_visibility="advanced"
        default_values="0;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          A point array of the bundle to start from, in place of the spot.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <IntVectorProperty name="NumberOfFrames" label="Number Of Frames" command="SetNumberOfFrames"
        number_of_elements="1" default_values="31">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>The frames, at times 0, 1, 2 and so on.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="StepsPerFrame" label="Steps Per Frame" command="SetStepsPerFrame"
        number_of_elements="1" default_values="1">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>The steps of the walk between frames.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Kernel" label="Kernel" command="SetKernel"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Horizontal"/>
          <Entry value="1" text="Coupled"/>
        </EnumerationDomain>
        <Documentation>
          Horizontal moves only along the links between fibers. Coupled also diffuses within each
          fiber.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="BaseBandwidth" label="Base Bandwidth" command="SetBaseBandwidth"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          The squared length eps in exp(-d^2 / eps). With 0, it follows the local distance between
          neighbors.
        </Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="FiberBandwidth" label="Fiber Bandwidth" command="SetFiberBandwidth"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          The squared length delta in exp(-d^2 / delta) within a fiber. With 0, it follows the
          spacing of the points.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Kernel" value="1"/>
        </Hints>
      </DoubleVectorProperty>
      @InvalidPoints@
      @Device@
      @Threads@
      @InputTime@
      @TimeSteps@
      <OutputPort index="0" name="Heat"/>
      <Hints>
        <ShowInMenu category="MongeKit Diffusion" icon=":/MongeKit/HorizontalHeatFlow.svg"/>
        <FirstLook>
          <Show output="Heat"><Color array="RelativeHeat" scale="Whole" least_opacity="0.35"/></Show>
          <Number array="SpotFiberId" label="Fiber of the spot"/>
          <Number array="BaseBandwidth" label="Bandwidth"/>
          <Play label="Play"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
