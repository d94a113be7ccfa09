"use strict";

// Colours by kind and topic. Hues lie a golden angle apart, so the largest topics differ the most.
class Palette {
  constructor(pages) {
    this.style = getComputedStyle(document.documentElement);
    const topics = pages.filter((page) => page.kind === "topic");
    topics.sort((a, b) => b.neighbours.length - a.neighbours.length);
    this.hues = new Map(topics.map((topic, rank) => [topic.id, (158 + rank * 137.5) % 360]));
  }

  named(name) {
    return this.style.getPropertyValue(`--${name}`).trim();
  }

  of(page, lightness = "lightness") {
    if (page.topic === null) return this.named(page.kind === "member" ? "member" : "note");
    return `oklch(${this.named(lightness)} 0.135 ${this.hues.get(page.topic)})`;
  }
}

// vis-network draws the graph and moves about in it. Labels and the spotlight are painted over its picture:
// its own labels overlap and shrink with the zoom, and restyling thousands of nodes takes it seconds.
class GraphMap {
  static MOST_EDGES_IN_MOTION = 2500;
  static MOST_LABELS = 90;
  static MARGIN = 70;
  static LINE_HEIGHT = 15;

  constructor(element, pages, edges, palette, onPick) {
    Object.assign(this, { element, edges, palette, labels: [], lit: null, centre: null });
    this.nodes = pages.filter((page) => page.at);
    const rank = (page) => page.neighbours.length + (page.kind === "topic" ? 1e6 : 0);
    this.byRank = [...this.nodes].sort((a, b) => rank(b) - rank(a));
    this.isLarge = edges.length > GraphMap.MOST_EDGES_IN_MOTION;
    this.network = new vis.Network(element, {}, this.options());
    this.network.on("afterDrawing", (context) => this.paintOver(context));
    this.network.on("click", ({ pointer }) => onPick(this.pageAt(pointer.DOM)));
    element.addEventListener("pointermove", (event) => this.hover(event));
    this.colour();
  }

  options() {
    return {
      physics: false,
      layout: { improvedLayout: false },
      edges: { smooth: false, width: 0.6 },
      interaction: {
        dragNodes: false,
        selectable: false,
        hideEdgesOnDrag: this.isLarge,
        hideEdgesOnZoom: this.isLarge,
      },
    };
  }

  colour() {
    const faint = this.palette.named("note");
    for (const page of this.nodes) {
      page.colour = this.palette.of(page);
      page.radius = Math.min(page.kind === "note" ? 12 : 18, 3 + 1.3 * Math.sqrt(page.neighbours.length));
    }
    const edges = this.edges.map(([from, to]) => {
      const isWithinTopic = this.nodes[from].topic !== null && this.nodes[from].topic === this.nodes[to].topic;
      const color = isWithinTopic ? this.nodes[from].colour.replace(")", " / 0.4)") : faint + (this.isLarge ? "1c" : "58");
      return { from, to, color: { color, inherit: false } };
    });
    this.network.setData({ nodes: this.nodes.map((page) => this.node(page)), edges });
    this.fit(this.nodes);
  }

  node(page) {
    const isTopic = page.kind === "topic";
    const ground = this.palette.named("ground");
    return {
      id: page.id,
      x: page.at[0],
      y: page.at[1],
      size: page.radius,
      shape: page.kind === "member" ? "diamond" : "dot",
      borderWidth: isTopic ? page.radius / 2.5 : 0,
      color: { background: isTopic ? ground : page.colour, border: page.colour },
    };
  }

  fit(pages, { animate = false, closest = 2.2 } = {}) {
    if (!pages.length) return;
    const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
      const values = pages.map((page) => page.at[axis]).sort((a, b) => a - b);
      return [values[0], values.at(-1)];
    });
    const { clientWidth: width, clientHeight: height } = this.element;
    const margin = Math.min(GraphMap.MARGIN, height / 8);
    const scale = Math.min(closest, (width - 2 * margin) / (right - left), (height - 2 * margin) / (bottom - top));
    const moves = animate && !this.isLarge && !matchMedia("(prefers-reduced-motion)").matches;
    const position = { x: (left + right) / 2, y: (top + bottom) / 2 };
    this.network.moveTo({ position, scale, animation: moves && { duration: 350 } });
  }

  // Dims all but these pages, and draws the links of the one at their centre. Null lights everything.
  spotlight(pages, centre = null) {
    const wanted = new Set(pages);
    this.centre = centre;
    this.lit = pages && [centre, ...this.byRank.filter((page) => wanted.has(page))].filter(Boolean);
    this.network.redraw();
  }

  show(page) {
    if (!page?.at) return this.spotlight(null);
    this.spotlight(page.neighbours, page);
    const { x, y } = this.onScreen(page);
    const isInView = x > 0 && y > 0 && x < this.element.clientWidth && y < this.element.clientHeight;
    if (!isInView) this.fit([page, ...page.neighbours], { animate: true, closest: this.network.getScale() });
  }

  onScreen(page) {
    return this.network.canvasToDOM({ x: page.at[0], y: page.at[1] });
  }

  pageAt({ x, y }) {
    const label = this.labels.find((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
    return label?.page ?? this.nodes[this.network.getNodeAt({ x, y })];
  }

  hover(event) {
    if (event.buttons) return;
    const page = this.pageAt({ x: event.offsetX, y: event.offsetY });
    this.element.style.cursor = page ? "pointer" : "grab";
    this.element.title = page?.title ?? "";
  }

  paintOver(context) {
    context.save();
    const ratio = context.canvas.width / this.element.clientWidth;
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    if (this.lit) this.paintSpotlight(context);
    this.paintLabels(context);
    context.restore();
  }

  paintSpotlight(context) {
    context.fillStyle = `${this.palette.named("ground")}d4`;
    context.fillRect(0, 0, this.element.clientWidth, this.element.clientHeight);
    if (this.centre) {
      const from = this.onScreen(this.centre);
      context.beginPath();
      for (const to of this.lit.map((page) => this.onScreen(page))) {
        context.moveTo(from.x, from.y);
        context.lineTo(to.x, to.y);
      }
      Object.assign(context, { strokeStyle: this.centre.colour, lineWidth: 1, globalAlpha: 0.5 });
      context.stroke();
      context.globalAlpha = 1;
    }
    for (const page of this.lit) this.paintNode(context, page);
  }

  paintNode(context, page) {
    const { x, y } = this.onScreen(page);
    const radius = Math.max(3, page.radius * this.network.getScale());
    context.beginPath();
    if (page.kind === "member") {
      for (const [dx, dy] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) context.lineTo(x + dx * radius, y + dy * radius);
    } else {
      context.arc(x, y, radius, 0, 2 * Math.PI);
    }
    context.fillStyle = page.kind === "topic" ? this.palette.named("ground") : page.colour;
    Object.assign(context, { strokeStyle: page.colour, lineWidth: radius / 2.5 });
    context.fill();
    if (page.kind === "topic") context.stroke();
  }

  // The best-linked pages are named first, and a label that would cover another waits for a closer look.
  paintLabels(context) {
    const [ground, ink, faint] = ["ground", "ink", "faint"].map((name) => this.palette.named(name));
    const family = getComputedStyle(this.element).fontFamily;
    const { clientWidth: width, clientHeight: height } = this.element;
    Object.assign(context, { textAlign: "center", textBaseline: "top", lineJoin: "round" });
    Object.assign(context, { lineWidth: 3.5, strokeStyle: ground });
    this.labels = [];
    for (const page of this.lit ?? this.byRank) {
      if (this.labels.length >= GraphMap.MOST_LABELS) break;
      const { x, y } = this.onScreen(page);
      if (x < 0 || x > width || y < 0 || y > height) continue;
      const gap = page.radius * this.network.getScale() + (page.kind === "topic" ? 6 : 3);
      const tops = [y + gap, y - gap - 13].filter((top) => !this.covers(x, x, top));
      if (!tops.length) continue;
      const isMajor = page.kind === "topic" || page === this.centre;
      context.font = `${isMajor ? "700 13px" : page.kind === "member" ? "600 12px" : "12px"} ${family}`;
      const half = context.measureText(page.label).width / 2 + 3;
      const top = tops.find((top) => !this.covers(x - half, x + half, top));
      if (top === undefined) continue;
      this.labels.push({ page, left: x - half, right: x + half, top, bottom: top + GraphMap.LINE_HEIGHT });
      const plain = page.kind === "note" && !this.lit ? faint : ink;
      context.fillStyle = page.kind === "topic" ? this.palette.of(page, "label-lightness") : plain;
      context.strokeText(page.label, x, top);
      context.fillText(page.label, x, top);
    }
  }

  covers(left, right, top) {
    const bottom = top + GraphMap.LINE_HEIGHT;
    return this.labels.some((box) => left < box.right && right > box.left && top < box.bottom && bottom > box.top);
  }
}
