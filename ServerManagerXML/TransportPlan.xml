<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="TransportPlan" label="Transport Plan" class="vtkMongeTransportPlan">
      <Documentation short_help="Shows where the mass of one cloud goes in another.">
        The output Points is the input with Destination, the mean of where its mass goes,
        Displacement and DisplacementLength, Unmatched, the share of its mass that stays, and the
        arrays of the target carried back. Lines is the whole plan, with the cell arrays InputId,
        TargetId and Mass, and Line Sample a few of its lines, drawn by their mass. Interpolation
        plays the displacement interpolation from time 0 to 1. Target is the target with Unmatched,
        and Results a table of the scalar results.
      </Documentation>
      @InputAndTarget@
      <ProxyProperty name="Loss" label="Loss" command="SetLoss">
        <ProxyListDomain name="proxy_list">
          @LossesWithPlan@
        </ProxyListDomain>
        <Documentation>
          Exact Transport, or Sinkhorn: entropic, and with a Reach unbalanced.
        </Documentation>
      </ProxyProperty>
      <DoubleVectorProperty name="MassShare" label="Mass Share" command="SetMassShare"
        number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0" max="1"/>
        <Documentation>
          The heaviest lines of each point are kept until they hold this share of its mass. With 0,
          an exact plan is whole and an entropic one holds 0.99.
        </Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="MaximumNumberOfLines" label="Maximum Number Of Lines" command="SetMaximumNumberOfLines"
        number_of_elements="1" default_values="5000000" panel_visibility="advanced">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>
          An entropic plan is thinned further to stay under this, down to a line for each point. The
          field MassShown tells what is left.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="CarryArrays" label="Carry Arrays" command="SetCarryArrays"
        number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>
          Gives each point the mean of the real arrays and colors of its partners, and their
          heaviest integer or text label. Target is put before a name that is taken.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="NumberOfFrames" label="Number Of Frames" command="SetNumberOfFrames"
        number_of_elements="1" default_values="21">
        <IntRangeDomain name="range" min="2"/>
        <Documentation>The frames of the interpolation.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="NumberOfSampleLines" label="Number Of Sample Lines" command="SetNumberOfSampleLines"
        number_of_elements="1" default_values="500" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>The most lines in the output Line Sample.</Documentation>
      </IntVectorProperty>
      @LossOptions@
      @TargetOptions@
      @Coordinates@
      @InvalidPoints@
      @Device@
      @Threads@
      @InputTime@
      @TimeSteps@
      <OutputPort index="0" name="Points"/>
      <OutputPort index="1" name="Lines"/>
      <OutputPort index="2" name="Interpolation"/>
      <OutputPort index="3" name="Target"/>
      <OutputPort index="4" name="Results"/>
      <OutputPort index="5" name="Line Sample"/>
      <Hints>
        <ShowInMenu category="MongeKit Move" icon=":/MongeKit/TransportPlan.svg"/>
        <!-- Inputs stay in sight, unless they are opaque surfaces that would cover the result. -->
        <Visibility replace_input="2"/>
        <View type="None" port="1"/>
        <View type="None" port="3"/>
        <View type="None" port="4"/>
        <PipelineIcon name="SpreadSheetView" port="4"/>
        <FirstLook>
          <Show output="Interpolation" opacity="0.5"><Color array="DisplacementLength" scale="Spread"/></Show>
          <Show output="Line Sample" solid="1 0.55 0.2"/>
          <Context input="Target"/>
          <Number array="Loss" label="Loss"/>
          <Number array="UnmatchedMass" label="Unmatched mass"/>
          <Number output="Line Sample" count="Cells" label="Lines shown"/>
          <Number output="Lines" count="Cells" label="Lines in all"/>
          <Number array="Converged" label="Converged" format="Alarm"/>
          <Play label="Play"/>
          <Table output="Results" label="All results"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
