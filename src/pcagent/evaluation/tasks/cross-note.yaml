format: 1
task: Save the extension of {name}
params: {name: {}}
steps:
  - window: {app: chromium}
  - {read: {role: cell, column: Extension, in: {role: row, has: "{name}"}}, as: extension}
  - window: {app: mousepad}
  - type: "{extension}"
  - {press: ctrl+s, commits: true}
