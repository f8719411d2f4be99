// The layout of every report. Strings from JSON are shown as they are, never evaluated.
#let report = json(bytes(sys.inputs.document))
#let style = json(bytes(sys.inputs.style))

#let ink = rgb("#1b2733")
#let muted = rgb("#566472")
#let hairline = 0.4pt + rgb("#d0d7df")
#let accent = rgb("#1a5aa0")
#let colour(level) = rgb(style.zones.at(level, default: "#8793a1"))
#let small(body) = text(size: 7.8pt, fill: muted, body)

// A level is a word, a shape and a colour, so that it survives a photocopier.
#let shape(level, fill, side) = {
  let corners(..points) = polygon(
    fill: fill,
    ..points.pos().map(((x, y)) => (x * side / 100, y * side / 100)),
  )
  if level == "safe" { circle(radius: side / 2, fill: fill) }
  else if level == "notify" { corners((50, 0), (100, 50), (50, 100), (0, 50)) }
  else if level == "alarm" { corners((50, 0), (100, 100), (0, 100)) }
  else if level == "auto" {
    corners((18, 0), (50, 32), (82, 0), (100, 18), (68, 50), (100, 82), (82, 100), (50, 68),
      (18, 100), (0, 82), (32, 50), (0, 18))
  } else { circle(radius: side / 2, stroke: (paint: muted, thickness: 0.9pt, dash: "dotted")) }
}

#let badge(level, word, size: 8pt) = {
  let red = level == "auto"
  box(
    fill: if red { colour(level) } else { colour(level).lighten(85%) },
    radius: 2pt, inset: (x: size * 0.45), outset: (y: size * 0.3),
    text(size: size, weight: "semibold", fill: if red { white } else { colour(level).darken(45%) }, {
      if level != "" {
        box(shape(level, if red { white } else { colour(level) }, size * 0.68))
        h(size * 0.35)
      }
      word
    }),
  )
}

#let cell(it) = {
  if it.level != "" { badge(it.level, it.text) } else { it.text }
  if it.detail != "" { linebreak(); small(it.detail) }
}

#let show-table(it) = {
  if it.about != "" { heading(level: 2, it.about) }
  if it.rows.len() == 0 { return block(text(fill: muted, it.empty)) }
  set text(size: 8.5pt, number-width: "tabular")
  set par(leading: 0.5em)
  // A short row stays on one page. One that might be taller than a page must be free to break.
  let whole(row) = row.all(each => each.text.len() + each.detail.len() < 700)
  table(
    columns: it.columns.map(each => if each.share > 0 { each.share * 1fr } else { auto }),
    align: it.columns.map(each => if each.numeric { right } else { left }),
    stroke: (_, y) => (bottom: hairline),
    fill: (_, y) => if y == 0 { rgb("#f1f4f7") },
    inset: (x: 4pt, y: 4.5pt),
    table.header(..it.columns.map(each => small(text(weight: "semibold", each.title)))),
    ..it.rows.slice(0, calc.min(it.rows.len(), style.most_rows)).map(row => {
      let breakable = not whole(row)
      row.map(each => table.cell(breakable: breakable, cell(each)))
    }).flatten(),
  )
  if it.rows.len() > style.most_rows {
    small[The first #style.most_rows of #it.rows.len() rows. The workbook has them all.]
  }
}

#let note(paint, body, inset: 7pt) = block(
  width: 100%, fill: paint.lighten(92%), stroke: (left: 2.5pt + paint),
  inset: (x: 10pt, y: inset), body,
)

#let show-text(it) = {
  if it.style == "heading" { heading(level: 2, it.text) }
  else if it.style == "small" { block(small(it.text)) }
  else if it.style == "warning" { note(colour("notify"), it.text) }
  else { block(sticky: true, it.text) }
}

#let show-verdict(it) = note(colour(it.badge.level), inset: 11pt, grid(
  columns: (auto, 1fr), gutter: 12pt, align: horizon,
  badge(it.badge.level, it.badge.text, size: 13pt), text(size: 10.5pt, it.text),
))

#let show-figures(it) = grid(
  columns: (1fr,) * it.figures.len(), gutter: 5pt, stroke: hairline, inset: 7pt,
  ..it.figures.map(((label, figure)) => {
    text(size: 16pt, weight: "semibold", figure.text)
    linebreak()
    if figure.level != "" { badge(figure.level, label) } else { small(label) }
  }),
)

#let show-chart(it) = block(breakable: false, {
  set block(spacing: 3pt)
  set par(spacing: 3pt, leading: 0.45em)
  text(size: 8.5pt, weight: "semibold", it.title)
  h(8pt)
  h(1fr)
  box(it.legend.map(((label, paint)) => box(small({
    box(width: 6pt, height: 2.5pt, baseline: -1.2pt, fill: rgb(paint))
    h(2pt)
    label
  }))).join(h(5pt)))
  image(bytes(it.svg), format: "svg", width: 100%, alt: it.title)
})

#let show-charts(it) = grid(
  columns: (1fr,) * it.across, column-gutter: 12pt, row-gutter: 8pt, align: bottom,
  ..it.charts.map(show-chart),
)

#let name = report.title + ": " + report.subject
#set document(title: name, author: "AeroVitals")
#set text(font: style.fonts, size: 9.5pt, fill: ink, lang: "en", ligatures: false)
#set par(leading: 0.55em)
#set block(spacing: 9pt)
// A serial number or a file name with no spaces must not run out of its column.
#show regex("[!-~]{28,}"): it => it.text.clusters().join(sym.zws)
#show heading.where(level: 1): it => block(
  above: 19pt, below: 9pt, sticky: true, text(size: 13pt, weight: "semibold", fill: accent, it.body),
)
#show heading.where(level: 2): it => block(
  above: 13pt, below: 7pt, sticky: true, text(size: 10pt, weight: "semibold", it.body),
)
#set page(
  paper: "a4", margin: (x: 16mm, top: 16mm, bottom: 19mm),
  footer: context small(grid(
    columns: (1fr, auto), gutter: 12pt,
    (box(name), report.number, report.issued_at.slice(0, 10)).filter(it => it != "").join("  ·  "),
    {
      if report.simulated { text(weight: "bold", fill: accent)[SIMULATED DATA]; h(12pt) }
      [Page #counter(page).display() of #counter(page).final().first()]
    },
  )),
)

#grid(
  columns: (1fr, auto), gutter: 12pt,
  {
    text(size: 12pt, weight: "semibold", fill: accent, report.title)
    block(above: 9pt, text(size: 25pt, weight: "bold", report.subject))
  },
  align(right, {
    text(size: 12pt, weight: "bold")[Aero#text(fill: accent)[Vitals]]
    linebreak()
    small(report.number)
  }),
)
#block(width: 100%, above: 12pt, stroke: (top: 1.2pt + ink, bottom: hairline), inset: (y: 7pt), grid(
  columns: report.facts.len(), column-gutter: 20pt,
  ..report.facts.map(((label, value)) => { small(label); linebreak(); value }),
))
#if report.simulated {
  note(accent)[*Simulated data.* What is simulated here describes no real aircraft or part.]
}
#if style.unprintable != "" {
  note(colour("notify"))[
    *Some characters are shown as boxes,* as the server has no font for them (#style.unprintable).
    The report's page and its workbook have the full text. An admin can install the Noto fonts.
  ]
}

#let blocks = (
  table: show-table, text: show-text, verdict: show-verdict, figures: show-figures,
  charts: show-charts,
)
#for section in report.sections {
  heading(section.title)
  for each in section.blocks { blocks.at(each.block)(each) }
}

#block(breakable: false, above: 19pt, {
  heading[Review]
  block(report.notice)
  for role in report.signatories {
    block(above: 26pt, grid(
      columns: (auto, 3fr, 2fr, 3fr, 1.6fr), column-gutter: 9pt,
      box(width: 58pt, move(dy: -7pt, text(weight: "semibold", role))),
      ..("Name", "Licence or authorisation", "Signature", "Date").map(label => block(
        width: 100%, stroke: (top: 0.5pt + muted), inset: (top: 3pt), small(label),
      )),
    ))
  }
})
