format: 1
task: Request {count} {item}, urgently
params: {item: {}, count: {}}
steps:
  - window: {app: chromium}
  - {fill: {label: Item}, text: "{item}"}
  - {fill: {label: Quantity}, text: "{count}"}
  - tick: {role: checkbox, name: Urgent}
  - {click: {role: button, name: Submit}, commits: true, wait: change}
