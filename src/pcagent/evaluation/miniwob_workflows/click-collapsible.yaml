format: 1
task: Expand the section below and click submit.
steps:
  - {click: {role: tab, name: "Section #{#}"}, wait: change}
  - {click: {role: button, name: Submit}, commits: true}
