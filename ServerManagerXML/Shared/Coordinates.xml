<StringVectorProperty name="InputCoordinates" label="Input Coordinates" command="SetInputArrayToProcess"
  number_of_elements="5" element_types="0 0 0 0 2" panel_visibility="advanced"
  default_values="2;0;0;0;None" default_values_delimiter=";">
  <ArrayListDomain name="array_list" input_domain_name="points" none_string="None">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>
    A point array of any dimension to use in place of the positions of the input.
  </Documentation>
  <Hints>
    <NoDefault/>
  </Hints>
</StringVectorProperty>
<StringVectorProperty name="TargetCoordinates" label="Target Coordinates" command="SetInputArrayToProcess"
  number_of_elements="5" element_types="0 0 0 0 2" panel_visibility="advanced"
  default_values="3;0;0;0;None" default_values_delimiter=";">
  <ArrayListDomain name="array_list" input_domain_name="points" none_string="None">
    <RequiredProperties><Property name="Target" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>
    A point array of the same dimension to use in place of the positions of the target.
  </Documentation>
  <Hints>
    <NoDefault/>
  </Hints>
</StringVectorProperty>
