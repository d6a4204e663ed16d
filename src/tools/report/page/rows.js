// A scrolling list that draws only the rows near the view, so that its length does not matter.

const ROW_HEIGHT = 19;
const SPARE_ROWS = 300;

class RowList {
  constructor(rows, draw) {
    this.rows = rows;
    this.draw = draw;
    this.drawn = html('div', {class: 'drawn'});
    const whole = html('div', {style: `height:${rows.length * ROW_HEIGHT}px`}, this.drawn);
    const onscroll = () => Math.abs(this.top() - this.drawnAt) > SPARE_ROWS / 2 && this.redraw();
    this.node = html('div', {class: 'rows', onscroll}, whole);
  }

  top() {
    return Math.floor(this.node.scrollTop / ROW_HEIGHT);
  }

  redraw() {
    this.drawnAt = this.top();
    const first = Math.max(this.drawnAt - SPARE_ROWS, 0);
    this.drawn.style.top = `${first * ROW_HEIGHT}px`;
    refill(this.drawn, this.rows.slice(first, this.drawnAt + SPARE_ROWS).map(this.draw));
  }

  /** Redraws, with the first row that passes the test in view. */
  reveal(test) {
    const offset = this.rows.findIndex(test) * ROW_HEIGHT;
    const {scrollTop, clientHeight} = this.node;
    if (offset >= 0 && (offset < scrollTop || offset > scrollTop + clientHeight - ROW_HEIGHT)) {
      this.node.scrollTop = Math.round((offset - clientHeight / 2) / ROW_HEIGHT) * ROW_HEIGHT;
    }
    this.redraw();
  }
}
