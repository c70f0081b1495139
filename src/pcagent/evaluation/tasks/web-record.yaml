format: 1
task: Add a record with {fields}, by {verb}
params: {fields: {}, verb: {}}
steps:
  - window: {app: chromium}
  - for_each: answer
    list: "{fields}"
    do:
      - {fill: {label: "{answer|word 1 of 2}"}, text: "{answer|word 2 of 2}"}
  - {click: {role: button, name: "{verb}"}, commits: true, wait: change}
