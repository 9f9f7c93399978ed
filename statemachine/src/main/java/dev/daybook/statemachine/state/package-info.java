/** The fold: {@code State.apply} is the only way in which anything that is true ever changes. */
package dev.daybook.statemachine.state;
