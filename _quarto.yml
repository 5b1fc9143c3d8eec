project:
  type: book
  output-dir: _site
  pre-render: python -m scripts.prepare_site
  post-render: python -m scripts.finish_site
  # Without its leading slash, a pattern would match in every folder, .pixi included.
  resources:
    - /assets/katex/
    - /assets/fonts/*.woff2
    - /assets/fonts/LICENSE*
    - /assets/fonts/fonts.css
    - /assets/*.js
    # The preview watches resources. scripts/finish_site.py takes these out of the site.
    - /statlearn/**/*.py
    - /data/*.csv
    - /benchmarks/results/*

book:
  title: Statistical Learning, Computed
  subtitle: A first course, with the statlearn package for Python
  favicon: assets/favicon.svg
  search: true
  page-navigation: true
  sidebar:
    tools:
      - icon: file-earmark-pdf
        href: /statlearn.pdf
        text: The whole book as a PDF
  page-footer:
    center: "[The whole book as a PDF](/statlearn.pdf)"
  chapters:
    - index.qmd
    - part: Learning from data
      chapters:
        - chapters/01-what-is-statistical-learning.qmd
        - chapters/02-prediction-and-inference.qmd
        - chapters/03-parametric-and-non-parametric.qmd
        - chapters/04-flexibility-and-interpretability.qmd
        - chapters/05-kinds-of-problem.qmd
    - part: Judging a fit
      chapters:
        - chapters/06-quality-of-fit.qmd
        - chapters/07-bias-variance.qmd
    - part: Classifying
      chapters:
        - chapters/08-bayes-classifier.qmd
        - chapters/09-nearest-neighbours.qmd
        - chapters/10-lda-qda-naive-bayes.qmd
        - chapters/11-choosing-a-method.qmd
    - part: Many predictors
      chapters:
        - chapters/12-linear-regression.qmd
        - chapters/13-logistic-and-poisson.qmd
        - chapters/14-additive-models.qmd
        - chapters/15-selection-and-shrinkage.qmd
        - chapters/16-trees-and-ensembles.qmd
  appendices:
    - chapters/isl-figures.qmd
    - chapters/coming-from-r.qmd
    - chapters/speed-and-accuracy.qmd
    - chapters/notation.qmd
    - chapters/teaching.qmd
    - chapters/rules.qmd
    - chapters/reference.qmd
    # A page for each subpackage; "tools" takes the names of any that has none.
    - chapters/api/linear.qmd
    - chapters/api/splines.qmd
    - chapters/api/additive.qmd
    - chapters/api/loess.qmd
    - chapters/api/neighbors.qmd
    - chapters/api/generative.qmd
    - chapters/api/tools.qmd
    - chapters/api/assessment.qmd
    - chapters/api/textbook.qmd
    - chapters/api/populations.qmd
    - chapters/api/datasets.qmd
    - chapters/api/plots.qmd

lang: en-GB
number-depth: 2

filters:
  - at: pre-ast
    path: assets/filters/api.lua
  - at: pre-ast
    path: assets/filters/blocks.lua
  - at: pre-ast
    path: assets/filters/questions.lua
  - at: pre-ast
    path: assets/filters/bars.lua
  - at: pre-ast
    path: assets/filters/tables.lua

# The PDF's settings are in assets/pdf/format.yml.
format:
  html:
    theme:
      light: [assets/light.scss, assets/book.scss]
      dark: [assets/dark.scss, assets/book.scss]
    respect-user-color-scheme: true
    html-math-method:
      method: katex
      url: /assets/katex/
    include-in-header: assets/head.html
    fig-format: svg
    toc-depth: 2
    toc-title: On this page
    # Previews of equations would show raw TeX on pages without maths of their own.
    crossrefs-hover: false
    grid:
      sidebar-width: 290px
      body-width: 780px
      margin-width: 240px
