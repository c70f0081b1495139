format: 1
task: Enter {fields}, {amounts}, {picks} and {marks}, by {verb}
params: {fields: {}, amounts: {}, picks: {}, marks: {}, verb: {}}
steps:
  - window: {app: chromium}
  - for_each: answer
    list: "{fields}"
    do:
      - {fill: {label: "{answer|word 1 of 2}"}, text: "{answer|word 2 of 2}"}
  - for_each: amount
    list: "{amounts}"
    do:
      - {fill: {label: "{amount|word 1 of 2}"}, text: "{amount|word 2 of 2}"}
  - for_each: pick
    list: "{picks}"
    do:
      - {choose: {label: "{pick|word 1 of 3}"}, option: "{pick|word 2 of 3}"}
  - for_each: mark
    list: "{marks}"
    do:
      - tick: {role: checkbox, name: "{mark}"}
  - {click: {role: button, name: "{verb}"}, commits: true, wait: change}
