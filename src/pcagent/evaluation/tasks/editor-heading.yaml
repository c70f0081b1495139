format: 1
task: Put the heading {topic} above the notes
params: {topic: {}}
steps:
  - window: {app: mousepad}
  - press: ctrl+home
  - type: "{topic}"
  - press: enter
  - {press: ctrl+s, commits: true}
