# What only ParaView needs, and a plain VTK program does not.
vtk_module_add_module(MongeKit::Views CLASSES vtkMongeDeviationColors vtkMongeSampleInformation)
