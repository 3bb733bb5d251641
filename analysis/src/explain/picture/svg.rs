//! The graph as SVG. `layout` places the nodes and routes the edges, and the markup is our own,
//! so that it has classes to theme and no inline styles.

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

use crate::explain::graph::{DerivationGraph, GraphEdge, GraphNode, GraphNodeKind, INK, stroke};

const FONT_SIZE: f64 = 12.0;
const CHARACTER_WIDTH: f64 = 0.61 * FONT_SIZE;
const LINE_HEIGHT: f64 = 15.0;
const MARGIN: f64 = 12.0;
/// The space that is kept free around a node.
const HALO: Point = Point { x: 16.0, y: 34.0 };

impl DerivationGraph {
    /// The graph as one `svg` element, with probabilities to this many digits.
    pub fn svg(&self, digits: usize) -> String {
        svg(self, digits)
    }
}

fn svg(graph: &DerivationGraph, digits: usize) -> String {
    let texts: Vec<_> = graph.nodes.iter().map(|it| it.lines(digits)).collect();
    let mut visual = VisualGraph::new(Orientation::TopToBottom);
    let handles: Vec<_> = texts.iter().map(|lines| visual.add_node(element(lines))).collect();
    for (index, edge) in graph.edges.iter().enumerate() {
        // Laid out from the goal down, with the arrowhead at the start.
        let arrow = Arrow::simple_with_properties("", index.to_string()).reverse();
        visual.add_edge(arrow, handles[edge.to], handles[edge.from]);
    }
    let mut routes = Routes::default();
    visual.do_it(false, false, false, &mut routes);
    let boxes: Vec<_> = handles.iter().map(|it| visual.pos(*it).bbox(false)).collect();
    let corners = boxes.iter().flat_map(|it| [it.0, it.1]);
    let (origin, size) = frame(corners.chain(routes.0.iter().flat_map(|it| it.1.iter().copied())));
    let frame = format!(
        "x=\"{:.0}\" y=\"{:.0}\" width=\"{:.0}\" height=\"{:.0}\"",
        origin.x, origin.y, size.x, size.y
    );
    let edges: String =
        routes.0.iter().map(|(index, points)| edge(&graph.edges[*index], points)).collect();
    let nodes: String =
        (0..boxes.len()).map(|it| node(it, &graph.nodes[it], &texts[it], boxes[it])).collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"problens\" viewBox=\"{:.0} {:.0} {width:.0} {height:.0}\" \
         width=\"{width:.0}\" height=\"{height:.0}\" font-family=\"monospace\" font-size=\"{FONT_SIZE}\" \
         text-anchor=\"middle\">\n<rect class=\"background\" {frame} fill=\"#ffffff\"/>\n{edges}{nodes}</svg>\n",
        origin.x,
        origin.y,
        width = size.x,
        height = size.y,
    )
}

fn element(lines: &[String]) -> Element {
    // Most characters past the Latin, Greek and Cyrillic ones are twice as wide.
    let columns = |line: &String| line.chars().map(|it| 1 + usize::from(it >= '\u{2e80}')).sum();
    let size = match lines.iter().map(columns).max().unwrap_or(0usize) {
        0 => Point::splat(10.0),
        widest => Point::new(
            widest as f64 * CHARACTER_WIDTH + 14.0,
            lines.len() as f64 * LINE_HEIGHT + 8.0,
        ),
    };
    let element = Element::create(
        ShapeKind::new_box(""),
        StyleAttr::simple(),
        Orientation::TopToBottom,
        size,
    );
    Element { pos: Position::new(Point::zero(), size, Point::zero(), HALO), ..element }
}

/// The corner and size of a box around some points.
fn frame(points: impl Iterator<Item = Point>) -> (Point, Point) {
    let (mut least, mut most) = (Point::splat(f64::MAX), Point::splat(f64::MIN));
    for point in points {
        least = Point::new(least.x.min(point.x), least.y.min(point.y));
        most = Point::new(most.x.max(point.x), most.y.max(point.y));
    }
    (least.sub(Point::splat(MARGIN)), most.sub(least).add(Point::splat(2.0 * MARGIN)))
}

fn node(index: usize, node: &GraphNode, lines: &[String], (corner, end): (Point, Point)) -> String {
    let size = end.sub(corner);
    let (class, radius, dashes) = match node.kind {
        GraphNodeKind::Atom => ("atom", 8.0, ""),
        GraphNodeKind::Fact => ("fact", 0.0, ""),
        GraphNodeKind::Rule => ("rule", size.y / 2.0, ""),
        GraphNodeKind::Folded => ("folded", 8.0, " stroke-dasharray=\"4 3\""),
    };
    let line = |(position, text): (usize, &String)| {
        let (x, y) = (corner.x + size.x / 2.0, corner.y + (position + 1) as f64 * LINE_HEIGHT);
        format!("<text x=\"{x:.1}\" y=\"{y:.1}\" fill=\"{INK}\">{}</text>", escape(text))
    };
    let ((color, width), witness) = (stroke(node.is_witness), witness_class(node.is_witness));
    format!(
        "<g class=\"node {class}{witness}\" data-node=\"{index}\"><rect class=\"shape\" x=\"{:.1}\" y=\"{:.1}\" \
         width=\"{:.1}\" height=\"{:.1}\" rx=\"{radius}\" fill=\"{}\" stroke=\"{color}\" \
         stroke-width=\"{width}\"{dashes}/>{}</g>\n",
        corner.x,
        corner.y,
        size.x,
        size.y,
        node.fill(),
        lines.iter().enumerate().map(line).collect::<String>(),
    )
}

/// `points` are those of a chain of cubic curves that ends at the arrowhead.
fn edge(edge: &GraphEdge, points: &[Point]) -> String {
    let pairs = |points: &[Point]| {
        points.iter().map(|it| format!("{:.1},{:.1}", it.x, it.y)).collect::<Vec<_>>().join(" ")
    };
    let [.., control, tip] = *points else { return String::new() };
    let back = control.sub(tip).scale(7.0 / control.distance_to(tip).max(1e-6));
    let side = Point::new(-back.y, back.x).scale(0.45);
    let head = pairs(&[tip, tip.add(back).add(side), tip.add(back).sub(side)]);
    let (negated, dashes) =
        if edge.is_negated { (" negated", " stroke-dasharray=\"5 4\"") } else { ("", "") };
    let ((color, width), witness) = (stroke(edge.is_witness), witness_class(edge.is_witness));
    format!(
        "<g class=\"edge{negated}{witness}\"><path d=\"M{} C{}\" fill=\"none\" stroke=\"{color}\" \
         stroke-width=\"{width}\"{dashes}/><polygon points=\"{head}\" fill=\"{color}\"/></g>\n",
        pairs(&points[..1]),
        pairs(&points[1..]),
    )
}

fn witness_class(is_witness: bool) -> &'static str {
    if is_witness { " witness" } else { "" }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Takes down the route of each edge, by its index. Shapes are read from the layout afterwards.
#[derive(Default)]
struct Routes(Vec<(usize, Vec<Point>)>);

impl RenderBackend for Routes {
    /// `path` is the start and its control point, and then each further point after its own.
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        head: (bool, bool),
        _: &StyleAttr,
        index: Option<String>,
        _: &str,
    ) {
        let mut points = vec![path[0].0, path[0].1];
        for &(control, point) in &path[1..] {
            points.extend([control, point, point.add(point.sub(control))]);
        }
        points.pop();
        if head.0 {
            points.reverse();
        }
        self.0.extend(index.and_then(|it| it.parse().ok()).map(|index| (index, points)));
    }

    fn draw_rect(
        &mut self,
        _: Point,
        _: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
