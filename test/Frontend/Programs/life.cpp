// A cellular automaton in the style of 1998: new[], T**, inheritance and accessors.
// RUN: %compare-with-serial %s --marks --missed=50
#include <cassert>
#include <cstdio>
#include <cstring>

class Board {
public:
  Board(int rows, int cols) : m_rows(rows), m_cols(cols) {
    m_cells = new char *[rows];
    for (int r = 0; r < rows; r++) {
      m_cells[r] = new char[cols];
      memset(m_cells[r], 0, cols);
    }
  }
  virtual ~Board() {
    for (int r = 0; r < m_rows; r++)
      delete[] m_cells[r];
    delete[] m_cells;
  }
  int GetRows() const { return m_rows; }
  int GetCols() const { return m_cols; }
  bool IsAlive(int r, int c) const {
    if (r < 0 || r >= m_rows || c < 0 || c >= m_cols)
      return false;
    return m_cells[r][c] != 0;
  }
  void Set(int r, int c, bool alive) {
    assert(r >= 0 && r < m_rows && c >= 0 && c < m_cols);
    m_cells[r][c] = alive ? 1 : 0;
  }

protected:
  int m_rows, m_cols;
  char **m_cells;
};

class Life : public Board {
public:
  Life(int rows, int cols) : Board(rows, cols) {}
  int CountNeighbours(int r, int c) const {
    int count = 0;
    for (int dr = -1; dr <= 1; dr++)
      for (int dc = -1; dc <= 1; dc++)
        if ((dr != 0 || dc != 0) && IsAlive(r + dr, c + dc))
          count++;
    return count;
  }
  void StepInto(Life *pNext) const {
    for (int r = 0; r < GetRows(); r++) // expect: parallel
      for (int c = 0; c < GetCols(); c++) {
        int n = CountNeighbours(r, c);
        pNext->Set(r, c, n == 3 || (n == 2 && IsAlive(r, c)));
      }
  }
  long Population() const {
    long total = 0;
    for (int r = 0; r < m_rows; r++) { // expect: parallel
      const char *p = m_cells[r];
      int n = m_cols;
      while (n--)
        total += *p++;
    }
    return total;
  }
};

int main() {
  Life *pNow = new Life(50, 70), *pNext = new Life(50, 70);
  for (int r = 0; r < pNow->GetRows(); r++) // expect: parallel
    for (int c = 0; c < pNow->GetCols(); c++)
      pNow->Set(r, c, (r * r + 3 * c * c + r * c) % 7 < 3);
  for (int generation = 0; generation < 12; generation++) {
    pNow->StepInto(pNext);
    Life *pTemp = pNow;
    pNow = pNext;
    pNext = pTemp;
    printf("%ld\n", pNow->Population());
  }
  delete pNow;
  delete pNext;
  return 0;
}
