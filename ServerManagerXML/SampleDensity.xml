<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="SampleDensity" label="Sample Density" class="vtkMongeSampleDensity">
      <Documentation short_help="Draws random points from a picture, a surface or a volume.">
        In a picture, dark is dense and transparent is empty. An image volume is sampled by its
        scalars. Any other data is sampled evenly over its cells of the highest dimension, or by the
        Density array if one is chosen. The points carry the interpolated point arrays of the input.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection" port_index="0">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/><DataType value="vtkHyperTreeGrid"/></DataTypeDomain>
        <InputArrayDomain name="any" attribute_type="any" optional="1"/>
        <Documentation>A picture, a volume, a surface or any other data set.</Documentation>
      </InputProperty>
      <IntVectorProperty name="NumberOfPoints" label="Number Of Points" command="SetNumberOfPoints"
        number_of_elements="1" default_values="1000">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>How many points to draw.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Seed" label="Seed" command="SetSeed"
        number_of_elements="1" default_values="0">
        <Documentation>The same seed gives the same points.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="Density" label="Density" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="0;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="any" none_string="None">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          An array that the density is proportional to. With none, images use their scalars, and
          other data is sampled evenly.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <IntVectorProperty name="ImageValues" label="Image Values" command="SetImageValues"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Automatic"/>
          <Entry value="1" text="Picture"/>
          <Entry value="2" text="Density"/>
        </EnumerationDomain>
        <Documentation>
          How to read a 2-D image. Automatic takes colors and unsigned 8 or 16 bit values as a
          picture, in which dark is dense, and other values as the density itself. So are gray
          values that stay under a sixteenth of white, such as a mask of 0 and 1.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="FitPicture" label="Fit Picture" command="SetFitPicture"
        number_of_elements="1" default_values="1" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>
          Makes the longer side of a picture span 0 to 1. If off, the points lie on the picture as
          it is shown.
        </Documentation>
      </IntVectorProperty>
      @InvalidPoints@
      <Hints>
        <ShowInMenu category="MongeKit Fields" icon=":/MongeKit/SampleDensity.svg"/>
        <FirstLook>
          <Show/>
          <Number count="Points" label="Points"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
