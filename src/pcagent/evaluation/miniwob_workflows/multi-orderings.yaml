format: 1
task: Search for {genre} movies directed by {director} from year {year}.
params: {genre: {}, director: {}, year: {}}
steps:
  - {fill: {role: field, label: Genre}, text: "{genre}"}
  - {fill: {role: field, label: Director}, text: "{director}"}
  - {fill: {role: field, label: Year}, text: "{year}"}
  - {click: {name: Submit}, commits: true}
