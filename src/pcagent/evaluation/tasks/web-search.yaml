format: 1
task: Search the library for {topic}
params: {topic: {}}
steps:
  - window: {app: chromium}
  - {fill: {label: Keywords}, text: "{topic}"}
  - {click: {role: button, name: Find}, commits: true, wait: change}
