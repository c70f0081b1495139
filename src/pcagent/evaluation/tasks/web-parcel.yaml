format: 1
task: Ship a parcel of {weight} kg to {name} in {town}
params: {name: {}, town: {}, weight: {}}
steps:
  - window: {app: chromium}
  - {fill: {label: Recipient}, text: "{name}"}
  - {fill: {label: Town}, text: "{town}"}
  - {fill: {label: Weight}, text: "{weight}"}
  - {click: {role: button, name: Ship}, commits: true, wait: change}
