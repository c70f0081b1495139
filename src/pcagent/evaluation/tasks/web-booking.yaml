format: 1
task: Book a first-class ticket from {start} to {end} for {first} {last}
params: {first: {}, last: {}, start: {}, end: {}}
steps:
  - window: {app: chromium}
  - {click: {role: link, name: Tickets}, wait: change}
  - {fill: {label: Passenger}, text: "{first} {last}"}
  - {fill: {label: Origin}, text: "{start}"}
  - {fill: {label: Destination}, text: "{end}"}
  - tick: {role: radio, name: First class}
  - {click: {role: button, name: Book}, commits: true, wait: change}
