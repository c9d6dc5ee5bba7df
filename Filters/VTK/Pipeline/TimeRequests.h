// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the pipeline says of time.

#include <functional>
#include <optional>
#include <vector>

class vtkAlgorithm;
class vtkInformation;
class vtkInformationVector;

namespace monge
{
/// The times at which an input has data.
struct Timeline
{
  explicit Timeline(vtkInformation* input = nullptr);

  bool Varies() const { return !this->Steps.empty(); }

  /// The last step that is not after `time`, or the first. Times that were rounded still count.
  int StepAt(double time) const;

  /// The time of the data that it gives for `time`, and then so many steps later.
  double Snap(double time, int later = 0) const;

  std::vector<double> Steps;
  bool IsContinuous = false; ///< Then Steps holds the ends of its range.
};

struct Clock
{
  std::vector<Timeline> Inputs; ///< Of each port that has exactly one connection.
  std::optional<double> Now;    ///< The time that is asked of the filter.
};

/// What a filter that compares times asks of the pipeline.
struct TimePlan
{
  /// For each port, the times at which to read it, if any. Execute gets the readings in place of
  /// the port's connections.
  std::vector<std::vector<double>> Reads;
  std::optional<std::vector<double>> Steps; ///< Of the outputs, in place of the inputs'.

  bool HasReads(int port) const
  {
    return port < std::ssize(this->Reads) && !this->Reads[port].empty();
  }
};

Clock ReadClock(
  vtkAlgorithm* filter, vtkInformationVector** inputs, vtkInformation* asked = nullptr);

/// Brings an input up to date, all of it, and at `time` if one is given. It is the piece that is
/// `asked` of the filter. Throws if it fails.
void UpdateInput(
  vtkInformation* input, std::optional<double> time, vtkInformation* asked = nullptr);

/// Asks for all of an input that is a grid.
void AskForWholeExtent(vtkInformation* input);

/// Calls f(port, information) for each connection.
void ForEachInput(vtkAlgorithm* filter, vtkInformationVector** inputs,
  const std::function<void(int, vtkInformation*)>& f);

/// The steps of all the inputs. The pipeline itself passes on only those of the first.
std::vector<double> InputTimes(vtkAlgorithm* filter, vtkInformationVector** inputs);

/// Only the port that was asked holds the current request.
vtkInformation* AskedPort(vtkInformation* request, vtkInformationVector* outputs);

/// The step nearest to the time asked for, or the last if none was.
int AskedStep(vtkInformation* asked, const std::vector<double>& times);
}
