format: 1
task: Answer {one}, {two}, {three}, {four} and {five}
params: {one: {}, two: {}, three: {}, four: {}, five: {}}
steps:
  - window: {app: chromium}
  - for_each: answer
    list: "{one}"
    do:
      - {fill: {label: "{answer|word 1 of 2}"}, text: "{answer|word 2 of 2}"}
  - {click: {role: button, name: Next}, commits: true, wait: change}
  - for_each: answer
    list: "{two}"
    do:
      - {fill: {label: "{answer|word 1 of 2}"}, text: "{answer|word 2 of 2}"}
  - {click: {role: button, name: Next}, commits: true, wait: change}
  - for_each: answer
    list: "{three}"
    do:
      - {fill: {label: "{answer|word 1 of 2}"}, text: "{answer|word 2 of 2}"}
  - {click: {role: button, name: Next}, commits: true, wait: change}
  - for_each: answer
    list: "{four}"
    do:
      - {fill: {label: "{answer|word 1 of 2}"}, text: "{answer|word 2 of 2}"}
  - {click: {role: button, name: Next}, commits: true, wait: change}
  - for_each: answer
    list: "{five}"
    do:
      - {fill: {label: "{answer|word 1 of 2}"}, text: "{answer|word 2 of 2}"}
  - {click: {role: button, name: Submit}, commits: true, wait: change}
