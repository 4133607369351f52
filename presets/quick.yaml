# A model's errors on sums, in minutes: accuracy, the bathtub and its rivals. docs/your-model.md
#   ./run results/quick/audit/mine/report.html --configfile presets/quick.yaml mine.yaml
name: quick

addition:
  tasks:
    default:
      - {operands: 2, digits: 4, problems: 1000, analyses: []}
