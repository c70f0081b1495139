format: 1
task: Add {item} to the shopping list
params: {item: {}}
steps:
  - window: {app: mousepad}
  - press: ctrl+end
  - type: "{item}"
  - {press: ctrl+s, commits: true}
