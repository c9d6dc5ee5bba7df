// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeAlgorithm
 * @brief The base of MongeKit's filters.
 *
 * It is the one place where a failure becomes an error message and empty outputs. It also reports
 * progress, honors AbortExecute, gives filters that play in time their frames, and runs them over
 * the ranks of a controller.
 */

#ifndef vtkMongeAlgorithm_h
#define vtkMongeAlgorithm_h

#include "vtkDataObjectAlgorithm.h"
#include "vtkMongeFiltersModule.h" // For the export macro
#include "vtkSmartPointer.h"       // For NewOutput

#include <memory>   // For the internals
#include <optional> // For UnlessZero
#include <string>   // For ArrayName
#include <vector>   // For Times

class vtkImageData;
class vtkMultiProcessController;

namespace monge
{
struct ArrayChoice;
class Backend;
struct Call;
struct Clock;
class Context;
struct Ports;
struct Report;
struct TimePlan;
}

class VTKMONGEFILTERS_EXPORT vtkMongeAlgorithm : public vtkDataObjectAlgorithm
{
public:
  vtkAbstractTypeMacro(vtkMongeAlgorithm, vtkDataObjectAlgorithm);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  enum Devices
  {
    DEVICE_AUTOMATIC,
    DEVICE_CPU,
    DEVICE_CUDA
  };

  ///@{
  /// Where the arithmetic runs. By default, on a GPU if there is one and the work is large.
  vtkSetClampMacro(Device, int, DEVICE_AUTOMATIC, DEVICE_CUDA);
  vtkGetMacro(Device, int);
  ///@}

  ///@{
  /// Which GPU to use, counted from 0. With the default, -1, the ranks on a machine take its GPUs
  /// in turn, so a single process takes the first.
  vtkSetClampMacro(DeviceIndex, int, -1, VTK_INT_MAX);
  vtkGetMacro(DeviceIndex, int);
  ///@}

  ///@{
  /// The ranks that hold the inputs and share the work. All must update the filter together. The
  /// default is the global controller; with none, the filter works alone.
  void SetController(vtkMultiProcessController* controller);
  vtkMultiProcessController* GetController();
  ///@}

  ///@{
  /// What this rank has exchanged with the others since an input or a property last changed.
  vtkTypeInt64 GetNumberOfCollectiveCalls();
  vtkTypeInt64 GetBytesSent();
  vtkTypeInt64 GetBytesReceived();
  ///@}

  ///@{
  /// The default, 0, is all, or a rank's share of them. Results do not depend on it.
  vtkSetClampMacro(NumberOfThreads, int, 0, VTK_INT_MAX);
  vtkGetMacro(NumberOfThreads, int);
  ///@}

  ///@{
  /// A filter that makes its own time steps reads a time-varying input once, at this time.
  vtkSetMacro(InputTime, double);
  vtkGetMacro(InputTime, double);
  ///@}

  ///@{
  /// Leaves out the points that are not finite, and their cells. By default they are an error.
  vtkSetMacro(SkipInvalidPoints, bool);
  vtkGetMacro(SkipInvalidPoints, bool);
  vtkBooleanMacro(SkipInvalidPoints, bool);
  ///@}

  vtkMongeAlgorithm(const vtkMongeAlgorithm&) = delete;
  void operator=(const vtkMongeAlgorithm&) = delete;

protected:
  vtkMongeAlgorithm();
  ~vtkMongeAlgorithm() override;

  /// Fills the outputs, or throws.
  virtual void Execute(monge::Call& call) = 0;

  /// Says what the ports take and give. By default, one takes data and one gives polygonal data.
  void SetPorts(const monge::Ports& ports);

  /// An empty output for a port, given the first input or null.
  virtual vtkSmartPointer<vtkDataObject> NewOutput(int port, vtkDataObject* input);

  /// The input port whose points and cells an output port has, or -1. Each rank keeps its own
  /// points of such an output.
  virtual int OriginOf(int port);

  /// Whether Execute takes each rank's own pieces of the inputs. If not, they are gathered.
  virtual bool WorksOnPieces() { return false; }

  /// If not, only the arrays that are chosen for processing are gathered from an input port.
  virtual bool ReadsAllArrays(int /*port*/) { return true; }

  /// The time steps of a filter that makes its own. It may throw. Execute then gets the same
  /// inputs for every frame, until Forget is called.
  virtual std::vector<double> Times() { return {}; }

  /// So many times from 0 to 1. Throws, naming NumberOfFrames, if there cannot be.
  static std::vector<double> UnitTimes(int frames);

  /// For a filter that reads an input at several times. Forget is not called between them.
  virtual monge::TimePlan PlanTimes(const monge::Clock& clock);

  /// For a filter that has an image among its outputs: gives it its extent and geometry. The
  /// pipeline needs these before it runs anything, so the inputs are updated early for this call.
  virtual void ShapeImage(const monge::Call& /*call*/, vtkImageData* /*image*/) {}

  /// Drops what has been kept between frames, because an input or a property has changed.
  virtual void Forget() {}

  /// The array chosen by SetInputArrayToProcess, or nothing.
  std::string ArrayName(int index);
  bool IsCellArray(int index);
  monge::ArrayChoice ChosenArray(int index);
  void SetPointArray(int index, const char* name);

  /// The same, but throws if it is a cell array.
  std::string PointArrayName(int index);

  /// In the properties, 0 stands for automatic.
  static std::optional<double> UnlessZero(double value);

  /// The context lasts until Forget.
  monge::Context& Host();
  std::unique_ptr<monge::Backend> NewBackend(double pairs);
  void Warn(const monge::Report& report);

  int FillInputPortInformation(int port, vtkInformation* info) override;
  int RequestDataObject(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestInformation(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestUpdateExtent(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;

private:
  bool SnapshotIsStale();
  void Start();
  int ChooseThreads();
  void GatherInputs();
  void Fail(const char* message);
  void TakeSnapshot(vtkInformationVector** inputs, const monge::TimePlan& plan, bool playsInTime,
    vtkInformation* asked);
  void ForetellImage(
    vtkInformationVector** inputs, const monge::TimePlan& plan, vtkInformation* output);
  void Produce(monge::Call& call);
  void Run(vtkInformation* request, vtkInformationVector** inputs, vtkInformationVector* outputs);

  int Device = DEVICE_AUTOMATIC;
  int DeviceIndex = -1;
  int NumberOfThreads = 0;
  double InputTime = 0;
  bool SkipInvalidPoints = false;

  struct Internals;
  std::unique_ptr<Internals> State;
};

#endif
