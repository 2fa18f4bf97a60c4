//! Control flow that naga's reader alone gets wrong.

use crate::input_support::{assert_computes_as_original, evaluate};

fn assert_switch_runs_as_original(cases: &str) {
    assert_computes_as_original(
        &format!(
            "void main() {{ for (int i = zero - 1; i < 7; i++) {{ switch (i) {{ {cases} }} put(100 + i); }} }}"
        ),
        &[],
    );
}

#[test]
fn a_case_shares_its_code_with_default() {
    assert_switch_runs_as_original(
        "case 1: default: put(1); break; case 2: case 4: put(2); break;",
    );
}

#[test]
fn cases_fall_through_default() {
    assert_switch_runs_as_original(
        "case 3: put(3); default: put(9); case -1: put(1); break; case 2: put(2); case 5: put(5);",
    );
}

#[test]
fn a_case_falls_through_only_at_times() {
    assert_switch_runs_as_original(
        "case 0: case 1: if (i == 1) break; put(1);
        case 2: if (i == 2) { continue; } else { put(2); }
        case 3: switch (i) { case 0: put(7); case 3: put(8); } break;
        case 4: if (zero == 0) { put(4); break; } else { break; }
        case 5: put(5);",
    );
}

#[test]
fn loops_carry_values_and_return_early() {
    assert_computes_as_original(
        "int find(int wanted) {
            for (int a = zero, b = 1; a < 50; ) {
                switch (a) { case 8: if (wanted == 0) return -1; break; case 3: a = b; b += 3; continue; }
                for (int k = 0; k < 2; k++) if (a + k == wanted) return a;
                int next = a + b; a = b; b = next;
            }
            return 99;
        }
        void main() {
            int i = zero, x = 1, y = 2;
            do { int t = x; x = y; y = t; put(find(i)); } while (++i < 9);
            put(x); put(y);
        }",
        &[],
    );
}

const COUNTING: &str =
    "%uint_1 = OpConstant %uint 1\n%uint_3 = OpConstant %uint 3\n%uint_9 = OpConstant %uint 9";

/// As Slang compiles a loop with a `continue`.
#[test]
fn a_branch_leaves_a_loop_from_inside_switches() {
    let body = "
        OpBranch %header
        %header = OpLabel
        %count = OpPhi %uint %zero %entry %next %continuing
        OpLoopMerge %done %continuing None
        OpBranch %bound
        %bound = OpLabel
        %goes_on = OpULessThan %bool %count %uint_9
        OpBranchConditional %goes_on %outer %done
        %outer = OpLabel
        OpSelectionMerge %outer_end None
        OpSwitch %zero %inner
        %inner = OpLabel
        OpSelectionMerge %inner_end None
        OpSwitch %count %inner_end 1 %continuing 3 %done
        %inner_end = OpLabel
        OpBranch %outer_end
        %outer_end = OpLabel
        OpBranch %continuing
        %continuing = OpLabel
        %next = OpIAdd %uint %count %uint_1
        OpBranch %header
        %done = OpLabel";
    assert_eq!(evaluate(COUNTING, body, &["%count"]), [3]);
}

#[test]
fn dead_blocks_do_not_run_and_blocks_come_in_any_order() {
    let body = "
        OpBranch %header
        %dead = OpLabel
        OpReturn
        %header = OpLabel
        %count = OpPhi %uint %zero %entry %next %continuing
        OpLoopMerge %done %continuing None
        OpBranch %continuing
        %done = OpLabel
        OpBranch %last
        %continuing = OpLabel
        %next = OpIAdd %uint %count %uint_1
        %goes_on = OpULessThan %bool %next %uint_3
        OpBranchConditional %goes_on %header %done
        %last = OpLabel";
    assert_eq!(evaluate(COUNTING, body, &["%count", "%next"]), [2, 3]);
}

#[test]
fn a_pointer_outlives_the_loop_that_made_it() {
    let body = "
        OpBranch %header
        %header = OpLabel
        %pointer = OpAccessChain %word_pointer %results %first %zero
        %again = OpIEqual %bool %zero %uint_1
        OpLoopMerge %done %header None
        OpBranchConditional %again %header %done
        %done = OpLabel
        OpStore %pointer %uint_9
        %stored = OpLoad %uint %zero_pointer";
    assert_eq!(evaluate(COUNTING, body, &["%stored"]), [9]);
}

#[test]
fn a_merge_block_may_be_the_continue_target_of_the_loop_around_it() {
    let constants = "%one = OpConstant %uint 1 \n %three = OpConstant %uint 3";
    // for i in 0..3 { for j in 0..3 { if j <= i { sum += 3 } } sum += 1 }, then an `if` before a loop of one block
    let body = "
        OpBranch %rows
        %rows = OpLabel
        %i = OpPhi %uint %zero %entry %next_i %row_end
        %total = OpPhi %uint %zero %entry %next_total %row_end
        %has_row = OpULessThan %bool %i %three
        OpLoopMerge %done %row_end None
        OpBranchConditional %has_row %columns %done
        %columns = OpLabel
        %j = OpPhi %uint %zero %rows %next_j %column_end
        %sum = OpPhi %uint %total %rows %next_sum %column_end
        %has_column = OpULessThan %bool %j %three
        OpLoopMerge %row_end %column_end None
        OpBranchConditional %has_column %cell %row_end
        %cell = OpLabel
        %counts = OpULessThanEqual %bool %j %i
        OpSelectionMerge %column_end None
        OpBranchConditional %counts %add %column_end
        %add = OpLabel
        %more = OpIAdd %uint %sum %three
        OpBranch %column_end
        %column_end = OpLabel
        %next_sum = OpPhi %uint %sum %cell %more %add
        %next_j = OpIAdd %uint %j %one
        OpBranch %columns
        %row_end = OpLabel
        %next_total = OpIAdd %uint %sum %one
        %next_i = OpIAdd %uint %i %one
        OpBranch %rows
        %done = OpLabel
        %is_zero = OpIEqual %bool %zero %first
        OpSelectionMerge %spin None
        OpBranchConditional %is_zero %detour %spin
        %detour = OpLabel
        OpBranch %spin
        %spin = OpLabel
        %turn = OpPhi %uint %three %done %one %detour %next_turn %spin
        %next_turn = OpIAdd %uint %turn %one
        %again = OpULessThan %bool %next_turn %three
        OpLoopMerge %end %spin None
        OpBranchConditional %again %spin %end
        %end = OpLabel";
    assert_eq!(evaluate(constants, body, &["%total", "%next_turn"]), [21, 3]);
}
