// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeHorizontalDiffusionMap.h"

#include "Base/Error.h"
#include "Convert/Bundles.h"
#include "Convert/ToVtk.h"
#include "Diffusion/BundleKernel.h"
#include "Diffusion/HorizontalDiffusionMap.h"
#include "Pipeline/Call.h"

#include "vtkImageData.h"
#include "vtkInformation.h"
#include "vtkInformationVector.h"
#include "vtkObjectFactory.h"
#include "vtkPolyData.h"
#include "vtkStreamingDemandDrivenPipeline.h"
#include "vtkTable.h"

namespace
{
constexpr int LargestImage = 4096;

/// The first row is at the top, as in a printed matrix.
void WriteMatrix(const std::vector<double>& pixels, int side, vtkImageData* image)
{
  std::vector<double> flipped;
  for (std::ptrdiff_t row = side - 1; row >= 0; --row)
  {
    flipped.insert(flipped.end(), pixels.begin() + row * side, pixels.begin() + (row + 1) * side);
  }
  image->SetDimensions(side, side, 1);
  image->SetSpacing(1.0 / side, 1.0 / side, 1);
  monge::AddPointArray(image, monge::NewArray("Kernel", flipped), monge::Role::Scalars);
}
}

vtkStandardNewMacro(vtkMongeHorizontalDiffusionMap);

vtkMongeHorizontalDiffusionMap::~vtkMongeHorizontalDiffusionMap() = default;

vtkMongeHorizontalDiffusionMap::vtkMongeHorizontalDiffusionMap()
{
  this->SetPorts({ .Inputs = { monge::DataInput },
    .Outputs = {
      monge::PolyOutput, monge::PolyOutput, monge::TableOutput, { .Type = VTK_IMAGE_DATA } } });
}

int vtkMongeHorizontalDiffusionMap::RequestInformation(
  vtkInformation* request, vtkInformationVector** inputs, vtkInformationVector* outputs)
{
  const int last = std::clamp(this->KernelImageSize, 0, LargestImage) - 1;
  const int extent[6] = { 0, last, 0, last, 0, std::min(last, 0) };
  outputs->GetInformationObject(3)->Set(
    vtkStreamingDemandDrivenPipeline::WHOLE_EXTENT(), extent, 6);
  return this->Superclass::RequestInformation(request, inputs, outputs);
}

void vtkMongeHorizontalDiffusionMap::Execute(monge::Call& call)
{
  const monge::DiffusionOptions options = this->Options();
  if (this->KernelImageSize < 0 || this->KernelImageSize > LargestImage)
  {
    throw monge::InvalidInput("KernelImageSize must be between 0 and ", LargestImage, ".");
  }
  const auto input = monge::SingleDataSet(call.Input(), call.View("Input"));
  const monge::Bundle bundle = monge::ReadBundle(input);
  monge::Report choices;
  monge::Kernel kernel = monge::BundleKernel(this->Host(), bundle,
    { .Coupled = this->Kernel == KERNEL_COUPLED,
      .BaseBandwidth = UnlessZero(this->GetBaseBandwidth()),
      .FiberBandwidth = UnlessZero(this->FiberBandwidth) },
    choices);
  auto [total, base] =
    monge::HorizontalDiffusionMap(*this->NewBackend(kernel.Work()), kernel, bundle,
      { .Diffusion = options,
        .DoublyStochastic = this->DoublyStochastic,
        .Base = static_cast<monge::BaseMethod>(this->BaseMethod),
        .Eigenvectors = this->NumberOfEigenvectors });
  total.Details.Values.merge(choices.Values);

  monge::WriteBundle(input, bundle.FiberOf,
    this->KeepLinks ? bundle.Links : std::vector<monge::Link>(), call.Output<vtkPolyData>(0));
  this->WriteEmbedding(total, call.Outputs[0]);
  monge::WriteBase(input, bundle, call.Output<vtkPolyData>(1));
  this->WriteEmbedding(base, call.Outputs[1]);
  WriteSpectrum(total, call.Output<vtkTable>(2));
  if (const int side = this->KernelImageSize; side > 0)
  {
    WriteMatrix(monge::KernelImage(this->Host(), kernel, side), side, call.Output<vtkImageData>(3));
  }
  this->Warn(total.Details);
  this->Warn(base.Details);
}
