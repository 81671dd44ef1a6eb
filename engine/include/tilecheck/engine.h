// The tile engine. docs/engine.md is its manual, and docs/semantics.md says what each op computes.
#pragma once

#include "tilecheck/engine/array.h"
#include "tilecheck/engine/calls.h"
#include "tilecheck/engine/error.h"
#include "tilecheck/engine/executable.h"
#include "tilecheck/engine/graph.h"
#include "tilecheck/engine/ops.h"
#include "tilecheck/engine/profile.h"
#include "tilecheck/engine/program.h"
#include "tilecheck/engine/regions.h"
#include "tilecheck/engine/tensor.h"
#include "tilecheck/engine/types.h"
#include "tilecheck/engine/vertex.h"
