format: 1
task: 'Click on Tab #{number}.'
params: {number: {}}
steps:
  - {click: {role: link, name: "Tab #{number}"}, commits: true}
