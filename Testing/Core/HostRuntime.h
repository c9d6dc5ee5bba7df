// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Backend.h"

namespace monge::testing
{
/// The order in which the host runtime runs blocks, and threads within a phase.
enum class Order
{
  Forwards,
  Backwards,
  Shuffled
};

/// The GPU back end, with its shipped kernels run on the host. That checks their tiles, tails,
/// barriers and launch geometry. It cannot see races between blocks, the card's own arithmetic or
/// speed, so it is no GPU run.
std::unique_ptr<Backend> MakeEmulatedBackend(Context& host, Order order = Order::Shuffled);
}
