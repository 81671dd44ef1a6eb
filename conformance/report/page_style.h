#pragma once

#include <string_view>

namespace tilecheck::conformance {

/// Statuses differ in shape or mark as well as in colour.
inline constexpr std::string_view kPageStyle = R"css(
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f6f8fa; --line: #d9dee5; --text: #1b2330; --faint: #5a6575;
  --link: #1c5cc0; --good: #1b7a47; --pass: #b9e4c9; --fail: #c62f39; --on-fail: #fff;
  --known: #fbdc8e; --warn: #875600; --unsupported: #e7eaee; --heat: 47 111 214;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #10141b; --panel: #191f29; --line: #303947; --text: #e2e7ee; --faint: #98a3b3;
    --link: #82b3ff; --good: #63d194; --pass: #1f4d35; --fail: #ff7f84; --on-fail: #2a0709;
    --known: #5f4710; --warn: #f5cb6b; --unsupported: #252c37; --heat: 92 152 255;
  }
}
* { box-sizing: border-box; print-color-adjust: exact; }
body {
  max-width: 1200px; margin: 0 auto; padding: 0 24px 64px; background: var(--page);
  color: var(--text); font: 15px/1.5 system-ui, "Segoe UI", Roboto, Helvetica, Arial, sans-serif;
}
a { color: var(--link); text-decoration: none; }
h1, h2, h3, h4, p, li, dd, .list td, figcaption { overflow-wrap: anywhere; }
h1 { font-size: 28px; line-height: 1.2; margin: 0; }
h2 { font-size: 20px; margin: 36px 0 12px; }
h3 { font-size: 16px; }
main > h1 { margin-bottom: 16px; }
.subject { margin: 28px 0 8px; padding-bottom: 4px; border-bottom: 2px solid var(--line); }
figure { margin: 0; }
code, pre, h4 { font: 12.5px/1.5 var(--mono); }
pre {
  margin: 8px 0; padding: 8px 12px; border-radius: 6px; background: var(--panel);
  white-space: pre-wrap; overflow-wrap: anywhere;
}
.command { user-select: all; }
summary { cursor: pointer; color: var(--link); font-size: 13px; }
details details { margin-left: 16px; }
.note, caption { color: var(--faint); font-size: 13px; }
.wide { overflow-x: auto; }
header, nav { display: flex; flex-wrap: wrap; gap: 0 20px; align-items: baseline; }
header { justify-content: space-between; margin: 4px 0; color: var(--faint); font-size: 14px; }
header b { color: var(--text); }

.verdicts { display: grid; gap: 16px; grid-template-columns: repeat(auto-fit, minmax(260px, 1fr)); }
.verdict {
  --tone: var(--warn); padding: 20px 24px 14px; background: var(--panel);
  border-left: 6px solid var(--tone); border-radius: 8px;
}
.verdict.conforms { --tone: var(--good); }
.verdict.fails { --tone: var(--fail); }
.verdict h1, .verdict h2 { margin: 0; color: var(--tone); }
.verdict h2 { font-size: 17px; line-height: 1.3; }
.verdict p { margin: 6px 0 0; }
.caveat { color: var(--warn); font-weight: 600; }
.bar { display: flex; gap: 2px; height: 12px; margin: 14px 0 8px; }
.bar i { min-width: 4px; border-radius: 3px; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 18px; margin: 0; padding: 0; font-size: 13px; }
.legend li { display: flex; align-items: center; gap: 6px; }
.swatch { width: 11px; height: 11px; border-radius: 3px; }

.pass { background: var(--pass); color: var(--good); }
.fail { background: var(--fail); color: var(--on-fail); }
.known { background: var(--known); color: var(--warn); box-shadow: inset 0 0 0 1px var(--warn); }
.unsupported { background: var(--unsupported); color: var(--faint); }
.untested { outline: 1px dashed var(--faint); outline-offset: -2px; }
.square, .grid td {
  width: 18px; min-width: 18px; height: 18px; padding: 0; border-radius: 3px;
  font-size: 10.5px; font-style: normal; font-weight: 700; line-height: 18px; text-align: center;
}
.square { display: inline-block; flex: none; width: auto; }
:is(.square, td).pass::after { content: "✓"; font-weight: 400; }
:is(.square, td).unsupported::after { content: "–"; font-weight: 400; }
:is(i.square, td):is(.fail, .known):empty::after { content: "×"; }
.grids { display: flex; flex-wrap: wrap; gap: 24px 36px; margin-top: 16px; align-items: flex-start; }
.grids figure { max-width: 100%; overflow-x: auto; }
.packed { display: block; columns: 560px; column-gap: 16px; orphans: 1; widows: 1; }
.packed figure { display: inline-block; margin: 0 10px 18px 0; vertical-align: top; }
.packed figcaption span { display: block; }
.grids figcaption { margin-bottom: 4px; font-size: 14px; }
.grids figcaption span, .op span { color: var(--faint); font-size: 12px; font-weight: 400; }
.op { margin: 24px 0 -8px; }
.grid { border-spacing: 2px; }
.grid a { display: block; color: inherit; }
.grid th, .reach th { padding: 0; color: var(--faint); font: 11px/1 var(--mono); }
.grid th[scope=row] { padding-right: 4px; text-align: right; white-space: nowrap; }
.grid th[scope=col], .reach tr:nth-child(2) th { vertical-align: bottom; padding-bottom: 3px; }
th span { display: inline-block; writing-mode: vertical-rl; transform: rotate(180deg); }

.list { width: 100%; border-collapse: collapse; font-size: 14px; }
.list th { color: var(--faint); font-size: 13px; text-align: left; }
.list :is(th, td) { padding: 6px 16px 6px 0; border-bottom: 1px solid var(--line); vertical-align: top; }
.list td { min-width: 130px; }
.list .links { width: 130px; white-space: nowrap; }
.list td.note { width: 250px; }
.gaps td:first-child { width: 28%; }
.cells code {
  display: inline-block; margin: 2px 0; padding: 1px 7px; border-radius: 4px; font-size: 12px;
  background: var(--panel);
}

article { margin: 16px 0; padding: 16px 20px; border: 1px solid var(--line); border-radius: 8px; }
article:target { border-color: var(--link); box-shadow: 0 0 0 1px var(--link); }
article h3 { display: flex; gap: 10px; align-items: baseline; margin: 0 0 8px; }
article h3 .square { position: relative; top: -2px; }
article em { color: var(--warn); font-size: 13px; font-style: normal; }
h4 { margin: 0; font-weight: 700; }
.case { display: flex; flex-wrap: wrap; gap: 12px 28px; margin-top: 14px; }
.case > div { flex: 1 1 380px; min-width: 0; }
.case p, .other p { margin: 4px 0; }
.message { font-size: 13px; white-space: pre-wrap; }
.other { margin: 12px 0; padding-top: 12px; border-top: 1px solid var(--line); }
.element { margin: 4px 0 8px; border-collapse: collapse; font: 12.5px/1.5 var(--mono); }
.element caption { min-width: 280px; font-family: system-ui, sans-serif; text-align: left; }
.element :is(th, td) { padding: 2px 18px 2px 0; text-align: left; vertical-align: top; }
.element th { color: var(--faint); font-weight: 400; }
.element td:last-child { overflow-wrap: anywhere; }
.expected td { color: var(--good); }
.actual td { color: var(--fail); font-weight: 700; }
.plots { flex: 0 1 620px; min-width: 0; }
.plots figcaption { margin-bottom: 6px; color: var(--faint); font-size: 13px; }
svg { width: 300px; max-width: 100%; overflow: visible; }
svg text { fill: var(--faint); font-size: 10.5px; text-anchor: middle; }
svg .y { text-anchor: end; }
svg path { fill: none; stroke: var(--line); }
svg .rounded { fill: var(--pass); opacity: .45; }
svg .dots { stroke: var(--fail); stroke-width: 4.5; stroke-linecap: round; }

.reach { margin: 8px 0; border-spacing: 2px; font-size: 12px; font-variant-numeric: tabular-nums; }
.reach td { padding: 0 10px; text-align: right; }
.reach th[scope=row] { padding-right: 8px; color: var(--text); text-align: left; white-space: nowrap; }
.reach tr:nth-child(2) th:nth-child(-n+4) { padding-right: 10px; text-align: right; }
.reach .over th { padding-bottom: 4px; border-bottom: 2px solid var(--line); }
.reach td[class] { min-width: 28px; padding: 1px 0; border-radius: 3px; text-align: center; }
.h0 { background: var(--panel); }
.h1 { background: rgb(var(--heat) / 12%); }
.h2 { background: rgb(var(--heat) / 24%); }
.h3 { background: rgb(var(--heat) / 42%); }

.facts { display: grid; grid-template-columns: fit-content(40%) 1fr; gap: 3px 24px; font-size: 14px; }
.facts dt { color: var(--faint); overflow-wrap: anywhere; }
.facts dd { margin: 0; }
@media (max-width: 600px) {
  body { padding: 0 12px 32px; }
  article { padding: 12px; }
  .element :is(th, td) { padding-right: 8px; }
}
@media print { nav { display: none; } article, figure { break-inside: avoid; } }
)css";

}  // namespace tilecheck::conformance
