format: 1
task: How many {item} are in stock in {city}?
params: {item: {}, city: {}}
steps:
  - window: {app: chromium}
  - {click: {role: link, name: Warehouses}, wait: change}
  - {click: {role: link, name: "{city}"}, wait: change}
  - {read: {role: cell, column: Stock, in: {role: row, has: "{item}"}}, as: stock}
  - end: "{stock}"
