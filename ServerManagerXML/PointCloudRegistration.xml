<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="PointCloudRegistration" label="Point Cloud Registration" class="vtkMongeRegistration">
      <Documentation short_help="Moves one cloud onto another, by a rigid, similarity, affine or smooth map.">
        By default it searches for the pose, so it needs no first guess, and it copes with partial
        overlap and outliers. It uses faces where an input has them. The output Points is the moved
        input, with its normals turned, the point array Residual, the field Matrix (16 values by
        rows, from input to target) and fields that say how sure the fit is. Of a smooth map, Matrix
        is the affine part that comes first. Applied is ApplyTo under the same map, and Results a
        table of the scalar results.
      </Documentation>
      @InputAndTarget@
      <InputProperty name="ApplyTo" command="SetInputConnection" port_index="2">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/><DataType value="vtkHyperTreeGrid"/><DataType value="vtkTable"/></DataTypeDomain>
        <Documentation>
          Optional: more data to move in the same way, such as the full mesh.
        </Documentation>
        <Hints><Optional/></Hints>
      </InputProperty>
      <InputProperty name="InputLandmarks" command="SetInputConnection" port_index="3">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/><DataType value="vtkTable"/></DataTypeDomain>
        <Documentation>
          Optional: a few places of the input, as points or a table, that guide the fit.
        </Documentation>
        <Hints><Optional/></Hints>
      </InputProperty>
      <InputProperty name="TargetLandmarks" command="SetInputConnection" port_index="4">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/><DataType value="vtkTable"/></DataTypeDomain>
        <Documentation>Where those lie on the target, in the same order.</Documentation>
        <Hints><Optional/></Hints>
      </InputProperty>
      <IntVectorProperty name="Model" label="Model" command="SetModel"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Rigid"/>
          <Entry value="1" text="Similarity"/>
          <Entry value="2" text="Affine"/>
          <Entry value="3" text="Smooth"/>
        </EnumerationDomain>
        <Documentation>
          Rigid turns and shifts, and Similarity also scales. Affine also stretches and shears.
          Smooth bends, without folding.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Start" label="Start" command="SetStart"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Search"/>
          <Entry value="1" text="As Given"/>
        </EnumerationDomain>
        <Documentation>
          Search finds the pose from any start. As Given only refines it.
        </Documentation>
      </IntVectorProperty>
      <ProxyProperty name="Loss" label="Loss" command="SetLoss">
        <ProxyListDomain name="proxy_list">
          @LossesWithFit@
          @LossesWithVelocity@
        </ProxyListDomain>
        <Documentation>What the last stage lowers. Automatic is the best on scans.</Documentation>
      </ProxyProperty>
      <DoubleVectorProperty name="Width" label="Width" command="SetWidth"
        number_of_elements="1" default_values="0.3">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          The length over which the coarsest level of a smooth map varies, in the unit that Lengths
          chooses.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Model" value="3"/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Stiffness" label="Stiffness" command="SetStiffness"
        number_of_elements="1" default_values="1e-05">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          The cost of bending, beside the loss. Raise it for noisy data.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Model" value="3"/>
        </Hints>
      </DoubleVectorProperty>
      <IntVectorProperty name="RejectOutliers" label="Reject Outliers" command="SetRejectOutliers"
        number_of_elements="1" default_values="1" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>
          Ignores the points that lie far beyond the rest from the other cloud.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="MaximumPartnerDistance" label="Maximum Partner Distance" command="SetMaximumPartnerDistance"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          A point with no partner within this length, in the unit that Lengths chooses, does not count.
          0 sets no bound.
        </Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="MaximumMotion" label="Maximum Motion" command="SetMaximumMotion"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          No point of the input moves farther than this, in the unit that Lengths chooses. 0 sets no
          bound.
        </Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="MaximumRotation" label="Maximum Rotation" command="SetMaximumRotation"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          The input turns by no more than this, in degrees. 0 sets no bound.
        </Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="ApplyMode" label="Apply Mode" command="SetApplyMode"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Move Points"/>
          <Entry value="1" text="Resample Linear"/>
          <Entry value="2" text="Resample Nearest"/>
        </EnumerationDomain>
        <Documentation>
          Whether the points of ApplyTo move, or stay and take the values that the map brings, so that
          an image stays an image. Nearest keeps labels whole.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ApplyInverse" label="Apply Inverse" command="SetApplyInverse"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>
          Takes ApplyTo by the inverse map, from the target to the input.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="MaximumIterations" label="Maximum Iterations" command="SetMaximumIterations"
        number_of_elements="1" default_values="100" panel_visibility="advanced">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>The last stage gives up, with a warning, after this many.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="NumberOfFrames" label="Number Of Frames" command="SetNumberOfFrames"
        number_of_elements="1" default_values="0">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>
          Plays the iterations as a time series of this many frames, from 0 to 1. With 0, it gives
          the result alone, and follows inputs that vary in time.
        </Documentation>
      </IntVectorProperty>
      @LossOptions@
      @TargetOptions@
      @InvalidPoints@
      @Device@
      @Threads@
      @InputTime@
      @TimeSteps@
      <OutputPort index="0" name="Points"/>
      <OutputPort index="1" name="Applied"/>
      <OutputPort index="2" name="Results"/>
      <Hints>
        <ShowInMenu category="MongeKit Move" icon=":/MongeKit/PointCloudRegistration.svg"/>
        <Visibility replace_input="0"/>
        <View type="None" port="2"/>
        <PipelineIcon name="SpreadSheetView" port="2"/>
        <FirstLook>
          <Show output="Points"><Color array="Residual" scale="Spread"/></Show>
          <Show output="Applied"/>
          <Context input="Target"/>
          <Number array="RmsResidual" label="RMS residual"/>
          <Number array="Overlap" label="Overlap" format="Share"/>
          <Number array="Trusted" label="Trusted" format="Flag"/>
          <Number array="MinimumVolumeChange" label="Least volume change"/>
          <Number array="Converged" label="Converged" format="Alarm"/>
          <Play label="Play"/>
          <Table output="Results" label="All results"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
