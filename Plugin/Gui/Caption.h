// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <QFrame>
#include <QPointer>

class pqView;
class QGridLayout;
class QLabel;
class QPushButton;

namespace monge
{
/// The numbers and the buttons of the selected filter, in the corner of a view that shows it. It is
/// a widget, so that no state or saved picture changes.
class Caption : public QFrame
{
public:
  explicit Caption(pqView* view);

  void Refresh();

private:
  QPointer<pqView> View;
  QLabel* Title;
  QLabel* Numbers;
  QGridLayout* Grid;
  QList<QPushButton*> Buttons; ///< They are kept, since one may be refreshed while it acts.
  bool IsActing = false;

  QPushButton* Button(int index);
};
}
