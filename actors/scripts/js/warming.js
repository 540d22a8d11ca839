// Does once what every task would otherwise do again, since its heap is rolled back.

// The engine makes each built-in function when it is first read.
const seen = new Set();
function visit(value) {
  if (Object(value) !== value || seen.has(value)) return;
  seen.add(value);
  visit(Object.getPrototypeOf(value));
  for (const key of Reflect.ownKeys(value)) visit(Object.getOwnPropertyDescriptor(value, key).value);
}
[globalThis, [].values(), ""[Symbol.iterator](), new Map().keys(), new Set().keys()].forEach(visit);

// Its table of names grows in steps, and a step should not fall into every task.
const names = {};
for (let count = 0; count < 1000; count++) names[`name ${count}`] = count;
