// Thousands of dots in their own colours. Writing pixels is several times faster than a path each.

export class Dots {
  // `points` holds x and y in pixels, and `colours` red, green and blue, for each dot in turn.
  paint(plot, points, colours, radius, opacity) {
    const { width, height } = plot.canvas;
    if (this.image?.width !== width || this.image?.height !== height) {
      this.image = new ImageData(width, height);
    }
    const pixels = new Uint32Array(this.image.data.buffer);
    const [red, green, blue] = plot.paper.match(/[\d.]+/g).map(Number);
    pixels.fill(0xff000000 | (blue << 16) | (green << 8) | red);
    const { offsets, cover } = stamp(radius * plot.ratio, opacity, width);
    const { left, right, top, bottom } = plot.frame;
    for (let n = 0; 2 * n < points.length; n++) {
      const x = points[2 * n];
      const y = points[2 * n + 1];
      if (!(x >= left && x <= right && y >= top && y <= bottom)) continue;
      const centre = Math.round(y * plot.ratio) * width + Math.round(x * plot.ratio);
      // Red and blue are blended in one multiplication, in their own halves of the word.
      const outer = colours[3 * n] | (colours[3 * n + 2] << 16);
      const inner = colours[3 * n + 1] << 8;
      for (let at = 0; at < offsets.length; at++) {
        const under = pixels[centre + offsets[at]];
        const share = cover[at];
        const ends = Math.imul(under & 0xff00ff, 256 - share) + Math.imul(outer, share) + 0x800080;
        const middle = (under & 0xff00) * (256 - share) + inner * share + 0x8000;
        pixels[centre + offsets[at]] = 0xff000000 | ((ends >>> 8) & 0xff00ff) | ((middle >>> 8) & 0xff00);
      }
    }
    plot.context.putImageData(this.image, 0, 0);
  }
}

export function dotRadius(count, em) {
  return (em / 15) * Math.min(Math.max(8.2 - 1.65 * Math.log10(count + 1), 1.3), 4.5);
}

// The pixels of one dot, and how much of each it covers, out of 256.
function stamp(radius, opacity, width) {
  const [offsets, cover] = [[], []];
  const reach = Math.ceil(radius);
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const inside = Math.min(radius + 0.5 - Math.hypot(x, y), 1);
      if (inside > 0.05) {
        offsets.push(y * width + x);
        cover.push(256 * inside * opacity);
      }
    }
  }
  return { offsets: Int32Array.from(offsets), cover: Int32Array.from(cover) };
}
