// SPDX-License-Identifier: BSD-3-Clause
#include "Compute/PairList.h"

#include <algorithm>

namespace monge
{
void PairList::Add(Span rows, const std::vector<Span>& columns)
{
  const std::size_t first = this->Columns.size();
  for (const Span& span : columns)
  {
    if (this->Columns.size() > first && this->Columns.back().End == span.Begin)
    {
      this->Columns.back().End = span.End;
    }
    else
    {
      this->Columns.push_back(span);
    }
  }
  const Span entries{ static_cast<int>(first), static_cast<int>(this->Columns.size()) };
  for (int begin = rows.Begin; begin < rows.End; begin += TileRows)
  {
    this->Tiles.push_back({ { begin, std::min(begin + TileRows, rows.End) }, entries });
  }
}

}
