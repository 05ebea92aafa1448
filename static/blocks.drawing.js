// Draws the part of a block's heat map that is in view. Its cost depends on the window, and not on the block.
const LARGEST_CELL = 24;
const LABELLED_CELL = 12; // the least size at which a row or a column has its label
const ZOOM_STEP = 2;

// The colours follow the legend's, and so the page's, in light and dark.
function colourOf(id) {
  const { backgroundColor, color } = getComputedStyle(document.getElementById(id));
  return {
    ground: backgroundColor
      .match(/[\d.]+/g)
      .slice(0, 3)
      .map(Number),
    ink: color,
  };
}

export class MapView {
  #zoom = 1; // 1 shows the whole block

  // `data` has the words, the features, a code for each cell, and what the codes mean.
  constructor(frame, canvas, data) {
    Object.assign(this, { frame, canvas, data, rows: data.words.length, columns: data.features.length });
    this.picture = Object.assign(document.createElement("canvas"), { width: this.columns, height: this.rows });
    this.selected = null;
    this.recolour();
  }

  get isLabelled() {
    return Math.min(this.cellWidth, this.cellHeight) >= LABELLED_CELL;
  }

  // One pixel for each cell, which the browser scales.
  recolour() {
    const { codes, cells } = this.data;
    const [low, high, yes, no, asked] = ["low", "high", "true", "false", "asked"].map((id) => colourOf(`colour-${id}`));
    const filled = (percent) => ({
      ground: low.ground.map((value, channel) => Math.round(value + ((high.ground[channel] - value) * percent) / 100)),
      ink: percent < 60 ? low.ink : high.ink,
    });
    this.styles = Array.from({ length: codes.LISTED }, (_, code) => ({
      ...filled(code % codes.FILLED_TRUE),
      mark: code >= codes.FILLED_TRUE ? "·" : "",
    }));
    this.styles[codes.LISTED] = this.styles[codes.JUDGED_TRUE] = { ...yes, mark: "✓" };
    this.styles[codes.JUDGED_FALSE] = { ...no, mark: "–" };
    this.styles[codes.ASKED] = this.styles[codes.PICKED] = { ...asked, mark: "?" };
    this.plain = this.styles[0];
    const image = new ImageData(this.columns, this.rows);
    image.data.fill(255);
    cells.forEach((code, cell) => image.data.set(this.styles[code].ground, 4 * cell));
    this.picture.getContext("2d").putImageData(image, 0, 0);
    this.layOut();
  }

  setCode({ row, column }, code) {
    this.data.cells[row * this.columns + column] = code;
    const context = this.picture.getContext("2d");
    context.fillStyle = `rgb(${this.styles[code].ground})`;
    context.fillRect(column, row, 1, 1);
    this.draw();
  }

  codeAt({ row, column }) {
    return this.data.cells[row * this.columns + column];
  }

  layOut() {
    const { frame, canvas } = this;
    const [wholeWidth, wholeHeight] = [frame.offsetWidth - 2, frame.offsetHeight - 2];
    const [labelWidth, labelHeight] = wholeWidth < 500 ? [84, 110] : [120, 150];
    const size = (room, count) => Math.min(LARGEST_CELL, (this.#zoom * room) / count);
    // Labels take room from the other direction, so it is settled first whether there are any.
    this.left = size(wholeHeight - labelHeight, this.rows) >= LABELLED_CELL ? labelWidth : 0;
    this.top = size(wholeWidth - labelWidth, this.columns) >= LABELLED_CELL ? labelHeight : 0;
    this.cellWidth = size(wholeWidth - (this.left || (this.top && labelWidth)), this.columns);
    this.cellHeight = size(wholeHeight - (this.top || (this.left && labelHeight)), this.rows);
    if (!this.left) this.cellHeight = Math.min(this.cellHeight, LABELLED_CELL - 1);
    if (!this.top) this.cellWidth = Math.min(this.cellWidth, LABELLED_CELL - 1);
    const extent = [this.left + this.columns * this.cellWidth, this.top + this.rows * this.cellHeight].map(Math.floor);
    Object.assign(canvas.parentElement.style, { width: `${extent[0]}px`, height: `${extent[1]}px` });
    Object.assign(canvas.style, { width: 0, height: 0 }); // so that it does not itself call for scroll bars
    [this.width, this.height] = [Math.min(frame.clientWidth, extent[0]), Math.min(frame.clientHeight, extent[1])];
    Object.assign(canvas.style, { width: `${this.width}px`, height: `${this.height}px` });
    Object.assign(canvas, { width: this.width * devicePixelRatio, height: this.height * devicePixelRatio });
    this.draw();
  }

  // The selected cell, or else the middle of the view, stays in the middle.
  zoomBy(steps) {
    const centre = this.selected ?? this.cellAt(this.width / 2, this.height / 2);
    const isLargest = () => Math.min(this.cellWidth, this.cellHeight) >= LARGEST_CELL;
    for (let step = 0; step < steps && !isLargest(); step++) {
      this.#zoom *= ZOOM_STEP;
      this.layOut();
    }
    if (steps < 0) this.#zoom = Math.max(1, this.#zoom * ZOOM_STEP ** steps);
    this.layOut();
    if (centre) this.centreOn(centre);
  }

  zoomUntilLabelled() {
    while (!this.isLabelled) this.zoomBy(1);
  }

  centreOn({ row, column }) {
    const left = (column + 0.5) * this.cellWidth - (this.width - this.left) / 2;
    this.frame.scrollTo(left, (row + 0.5) * this.cellHeight - (this.height - this.top) / 2);
    this.draw();
  }

  scrollTo({ row, column }) {
    const nearest = (now, start, size, room) => Math.min(start, Math.max(now, start + size - room));
    this.frame.scrollTo(
      nearest(this.frame.scrollLeft, column * this.cellWidth, this.cellWidth, this.width - this.left),
      nearest(this.frame.scrollTop, row * this.cellHeight, this.cellHeight, this.height - this.top),
    );
  }

  cellAt(x, y) {
    if (x < this.left || y < this.top) return null;
    const column = Math.floor((x - this.left + this.frame.scrollLeft) / this.cellWidth);
    const row = Math.floor((y - this.top + this.frame.scrollTop) / this.cellHeight);
    return row < this.rows && column < this.columns ? { row, column } : null;
  }

  draw() {
    const context = this.canvas.getContext("2d");
    const { cellWidth, cellHeight, left, top, width, height } = this;
    const [x, y] = [left - this.frame.scrollLeft, top - this.frame.scrollTop];
    const inView = (start, size, room, count) => {
      const first = Math.max(0, Math.floor(start / size));
      return Array.from({ length: Math.min(count - first, Math.ceil(room / size) + 1) }, (_, step) => first + step);
    };
    const columns = inView(this.frame.scrollLeft, cellWidth, width, this.columns);
    const rows = inView(this.frame.scrollTop, cellHeight, height, this.rows);
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    // Where several cells share a pixel, it takes their mean.
    context.imageSmoothingEnabled = Math.min(cellWidth, cellHeight) * devicePixelRatio < 1;
    context.imageSmoothingQuality = "high";
    const source = [columns[0], rows[0], columns.length, rows.length];
    const target = [x + columns[0] * cellWidth, y + rows[0] * cellHeight];
    context.drawImage(this.picture, ...source, ...target, columns.length * cellWidth, rows.length * cellHeight);
    context.textBaseline = "middle";
    if (this.isLabelled) this.#drawMarks(context, rows, columns, x, y);
    if (this.selected) this.#drawSelection(context, x, y);
    this.#drawLabels(context, rows, columns, x, y);
  }

  // So that no kind of cell is told by its colour alone.
  #drawMarks(context, rows, columns, x, y) {
    context.font = "11px system-ui, sans-serif";
    context.textAlign = "center";
    for (const row of rows)
      for (const column of columns) {
        const { mark, ink } = this.styles[this.codeAt({ row, column })];
        if (!mark) continue;
        context.fillStyle = ink;
        context.fillText(mark, x + (column + 0.5) * this.cellWidth, y + (row + 0.55) * this.cellHeight);
      }
  }

  #drawSelection(context, x, y) {
    const { row, column } = this.selected;
    const [width, height] = [Math.max(this.cellWidth, 7), Math.max(this.cellHeight, 7)];
    const corner = [x + (column + 0.5) * this.cellWidth - width / 2, y + (row + 0.5) * this.cellHeight - height / 2];
    for (const [colour, lineWidth] of [
      [`rgb(${this.plain.ground})`, 4],
      [this.plain.ink, 2],
    ]) {
      Object.assign(context, { strokeStyle: colour, lineWidth });
      context.strokeRect(...corner, width, height);
    }
  }

  #drawLabels(context, rows, columns, x, y) {
    const { left, top } = this;
    const font = getComputedStyle(this.frame).fontFamily;
    const write = (label, room, isSelected, ...place) => {
      context.font = `${isSelected ? 700 : 400} 12px ${font}`;
      let text = label.slice(0, 40);
      while (text.length > 2 && context.measureText(text).width > room) text = `${text.slice(0, -2)}…`;
      context.fillText(text, ...place);
    };
    const ground = (...box) => {
      context.fillStyle = `rgb(${this.plain.ground})`;
      context.fillRect(...box);
      context.fillStyle = this.plain.ink;
    };
    ground(0, 0, left, this.height);
    context.textAlign = "right";
    for (const row of left ? rows : [])
      write(
        this.data.words[row][1],
        left - 10,
        row === this.selected?.row,
        left - 6,
        y + (row + 0.5) * this.cellHeight,
      );
    ground(0, 0, this.width, top);
    context.save();
    context.rotate(-Math.PI / 2);
    context.textAlign = "left";
    for (const column of top ? columns : []) {
      const middle = x + (column + 0.5) * this.cellWidth;
      write(this.data.features[column][1], top - 10, column === this.selected?.column, 6 - top, middle);
    }
    context.restore();
    ground(0, 0, left, top);
  }
}
