format: 1
task: Make the status say Gone to {city}
params: {city: {}}
steps:
  - window: {app: mousepad}
  - press: ctrl+a
  - type: Gone to {city}
  - {press: ctrl+s, commits: true}
