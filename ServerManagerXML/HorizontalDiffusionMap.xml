<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="HorizontalDiffusionMap" label="Horizontal Diffusion Map" class="vtkMongeHorizontalDiffusionMap">
      <Documentation short_help="Embeds every point of a fiber bundle, and every fiber as one point.">
        The horizontal kernel H is Weight exp(-BaseDistance^2 / eps) on each link, and 1 on the
        diagonal. The coupled kernel is (H G + G H) / 2, with G = exp(-d^2 / delta) within each
        fiber. The output Points has every point, and Base one point a fiber; each has the point
        arrays DiffusionCoordinates, FirstCoordinate and Component and the field Eigenvalues.
        Spectrum is a table of the eigenvalues of Points, and Kernel a picture of the kernel matrix.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection" port_index="0">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/></DataTypeDomain>
        <Documentation>
          A bundle: points with FiberId, and two-point lines with Weight and BaseDistance.
        </Documentation>
      </InputProperty>
      @DiffusionOptions@
      <IntVectorProperty name="Kernel" label="Kernel" command="SetKernel"
        number_of_elements="1" default_values="1">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Horizontal"/>
          <Entry value="1" text="Coupled"/>
        </EnumerationDomain>
        <Documentation>
          Horizontal moves only along the links between fibers. Coupled also diffuses within each
          fiber.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="FiberBandwidth" label="Fiber Bandwidth" command="SetFiberBandwidth"
        number_of_elements="1" default_values="0">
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
      <IntVectorProperty name="DoublyStochastic" label="Doubly Stochastic" command="SetDoublyStochastic"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>
          Scales the kernel so that each row and column sums to 1, in place of Alpha. All points
          then weigh alike. The field ScalingResidual is the largest error of a sum.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="BaseMethod" label="Base Method" command="SetBaseMethod"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Frobenius"/>
          <Entry value="1" text="Spectral"/>
          <Entry value="2" text="Untruncated"/>
        </EnumerationDomain>
        <Documentation>
          Frobenius is the diffusion map of the norms of the blocks of the kernel. Spectral compares
          the fibers by the leading eigenvectors, and Untruncated by four steps of the walk; their
          distances are drawn by classical scaling.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="NumberOfEigenvectors" label="Number Of Eigenvectors" command="SetNumberOfEigenvectors"
        number_of_elements="1" default_values="32">
        <IntRangeDomain name="range" min="1" max="200"/>
        <Documentation>
          The eigenvectors that the Spectral base map compares the fibers by.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="BaseMethod" value="1"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="KeepLinks" label="Keep Links" command="SetKeepLinks"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>
          Keeps the links in the output Points, where they would hide the fibers.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="KernelImageSize" label="Kernel Image Size" command="SetKernelImageSize"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>
          The most pixels on a side of the picture of the kernel. With 0, there is no picture.
        </Documentation>
      </IntVectorProperty>
      @InvalidPoints@
      @Device@
      @Threads@
      <OutputPort index="0" name="Points"/>
      <OutputPort index="1" name="Base"/>
      <OutputPort index="2" name="Spectrum"/>
      <OutputPort index="3" name="Kernel"/>
      <Hints>
        <ShowInMenu category="MongeKit Diffusion" icon=":/MongeKit/HorizontalDiffusionMap.svg"/>
        <View type="None" port="1"/>
        <View type="None" port="2"/>
        <View type="None" port="3"/>
        <PipelineIcon name="SpreadSheetView" port="2"/>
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
