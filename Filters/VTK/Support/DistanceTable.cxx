// SPDX-License-Identifier: BSD-3-Clause
#include "Support/DistanceTable.h"

#include "Error.h"

#include "vtkDataArray.h"
#include "vtkTable.h"
#include "vtkVariant.h"

#include <vtksys/SystemTools.hxx>

#include <map>
#include <numeric>
#include <regex>

namespace monge
{
namespace
{
std::string Trim(const std::string& text)
{
  const char* blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  return first == std::string::npos ? ""
                                    : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string TextAt(vtkTable* table, vtkIdType row, vtkIdType column)
{
  return Trim(table->GetValue(row, column).ToString());
}

double NumberAt(vtkTable* table, vtkIdType row, vtkIdType column)
{
  if (auto* numbers = vtkDataArray::SafeDownCast(table->GetColumn(column)))
  {
    return numbers->GetComponent(row, 0);
  }
  const std::string text = TextAt(table, row, column);
  const std::string key = vtksys::SystemTools::LowerCase(text);
  if (key.empty() || key == "na" || key == "n/a" || key == "nan")
  {
    return NAN;
  }
  bool valid = false;
  const double number = vtkVariant(text).ToDouble(&valid);
  if (!valid)
  {
    throw InvalidInput("The table of distances has \"", text, "\" in row ", row, " of column \"",
      table->GetColumnName(column), "\", which is not a number.");
  }
  return number;
}

/// Which column holds each row's distances, by name. Empty if the first column is not names.
std::vector<vtkIdType> ColumnsByName(vtkTable* table, DistanceTable& result)
{
  std::map<std::string, vtkIdType> headers;
  for (vtkIdType column = 1; column < table->GetNumberOfColumns(); ++column)
  {
    headers[NameKey(table->GetColumnName(column))] = column;
  }
  std::vector<vtkIdType> columns;
  std::string unmatched;
  for (vtkIdType row = 0; row < table->GetNumberOfRows(); ++row)
  {
    const std::string name = TextAt(table, row, 0);
    if (name.empty())
    {
      continue;
    }
    const auto header = headers.find(NameKey(name));
    if (header != headers.end())
    {
      columns.push_back(header->second);
      headers.erase(header);
    }
    else if (unmatched.empty())
    {
      unmatched = name;
    }
    result.Names.push_back(name);
    result.Rows.push_back(static_cast<int>(row));
  }
  if (unmatched.empty())
  {
    return columns;
  }
  if (2 * columns.size() > result.Names.size())
  {
    throw InvalidInput(
      "The table of distances has no column of its own for the row \"", unmatched, "\".");
  }
  return {};
}
}

DistanceTable ReadDistanceTable(vtkTable* table)
{
  DistanceTable result;
  const vtkIdType rows = table->GetNumberOfRows();
  if (rows == 0 || table->GetNumberOfColumns() == 0)
  {
    throw InvalidInput("The table of distances is empty.");
  }
  const auto takeAllRows = [&]
  {
    result.Rows.resize(rows);
    std::iota(result.Rows.begin(), result.Rows.end(), 0);
  };

  if (auto* packed = vtkDataArray::SafeDownCast(table->GetColumnByName("Distances")))
  {
    takeAllRows();
    result.Distances = Points(rows, packed->GetNumberOfComponents());
    result.Columns = { "Distances" };
    vtkAbstractArray* names = table->GetColumnByName("Name");
    for (vtkIdType row = 0; row < rows; ++row)
    {
      packed->GetTuple(row, result.Distances[row]);
      if (names != nullptr)
      {
        result.Names.push_back(names->GetVariantValue(row).ToString());
      }
    }
    return result;
  }

  std::vector<vtkIdType> columns = ColumnsByName(table, result);
  if (columns.empty())
  {
    // By position: the numeric columns, less a first one that numbers the rows.
    if (vtkDataArray::SafeDownCast(table->GetColumn(0)) != nullptr)
    {
      result.Names.clear();
    }
    if (result.Names.empty())
    {
      takeAllRows();
    }
    for (vtkIdType column = 0; column < table->GetNumberOfColumns(); ++column)
    {
      if (vtkDataArray::SafeDownCast(table->GetColumn(column)) != nullptr)
      {
        columns.push_back(column);
      }
    }
    if (columns.size() == result.Rows.size() + 1 && columns[0] == 0 && NumberAt(table, 0, 0) != 0)
    {
      columns.erase(columns.begin());
    }
  }
  if (columns.size() != result.Rows.size())
  {
    throw InvalidInput("The table of distances must be square, but has ", result.Rows.size(),
      " rows and ", columns.size(),
      " columns of numbers. Check the reader's delimiter, and whether the file has a header.");
  }

  result.Distances = Points(columns.size(), static_cast<int>(columns.size()));
  for (std::size_t j = 0; j < columns.size(); ++j)
  {
    const char* name = table->GetColumnName(columns[j]);
    result.Columns.emplace_back(name != nullptr ? name : "");
    for (std::size_t i = 0; i < columns.size(); ++i)
    {
      result.Distances[i][j] = NumberAt(table, result.Rows[i], columns[j]);
    }
  }
  return result;
}

std::string NameKey(const std::string& name)
{
  static const std::regex extension(R"(\.(ply|off|obj|stl|vtp|vtk)$)");
  return std::regex_replace(vtksys::SystemTools::LowerCase(Trim(name)), extension, "");
}
}
